//! Counts, waiting and threads.

use std::collections::HashMap;
use std::sync::mpsc::channel;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use scenekeep::resources::{EventKind, Handle, LoadOptions, Loader, Resources, Settings, Status};
use scenekeep::{Bytes, HostPath};

use super::fixture::{PATIENCE, counted, drained, names, unkept, web};

#[test]
fn loading_twice_returns_one_resource_one_read_and_two_internal_references() {
    let (resources, reads) = counted(web(&[("a", &[])]));
    assert!(resources.exists("a") && !resources.exists("b") && resources.list().is_empty() && reads() == 0);
    let [first, second] = ["a", "/./a"].map(|name| resources.load::<Bytes>(name));
    assert!(Arc::ptr_eq(&first.wait().unwrap(), &second.wait().unwrap()) && first == second);
    assert_eq!(*resources.load_with::<String>("a", unkept()).wait().unwrap(), "a");
    assert_eq!((reads(), first.counts().handles, first.counts().internal), (1, 2, 2));

    let weak = first.downgrade();
    drop((first, second));
    assert!(resources.release(weak.key()) && weak.upgrade().unwrap().is_loaded());
    assert!(resources.release(weak.key()) && weak.upgrade().is_none() && !resources.release(weak.key()));
    let again = resources.load_with::<Bytes>("a", unkept().asynchronous(false));
    assert!(again.is_loaded() && weak.upgrade().is_none() && !again.release());
}

#[test]
fn resources_that_name_each_other_unload() {
    let (resources, _) = counted(web(&[("a", &["b"]), ("b", &["c", "b"]), ("c", &["a", "d"]), ("d", &[])]));
    let (a, d) = (resources.load_with::<Bytes>("a", unkept()), resources.load_with::<Bytes>("d", unkept()));
    a.wait().unwrap();
    let (b, events) = (a.dependencies().remove(0), resources.events());
    drop(a);
    assert_eq!(drained(&events), [""; 0]);
    drop(b);
    assert_eq!(drained(&events), ["Destroyed /a", "Destroyed /b", "Destroyed /c"]);
    assert_eq!(d.counts().users, 0);
}

#[test]
fn unloading_the_unused_spares_what_a_handle_reaches() {
    let (resources, _) = counted(web(&[("a", &["b"]), ("b", &[]), ("c", &["b", "d"]), ("d", &["c"])]));
    let [a, c] =
        ["a", "c"].map(|name| resources.load_with::<Bytes>(name, LoadOptions::default().asynchronous(false)));
    drop(c);
    assert_eq!((resources.list().len(), resources.unload_all_unused()), (4, 2));
    assert!(names(&resources).iter().eq(["/a", "/b"]));
    drop(resources);
    assert!(a.is_loaded_with_dependencies());
}

#[test]
fn dependencies_can_be_left_for_later() {
    let (resources, reads) = counted(web(&[("a", &["b"]), ("b", &["c"]), ("c", &[])]));
    let alone = ["a", "b"]
        .map(|name| resources.load_with::<Bytes>(name, unkept().dependencies(false).asynchronous(false)));
    assert!(alone[0].is_loaded() && reads() == 2 && !names(&resources).contains("/c"));
    resources.load::<Bytes>("a").wait().unwrap();
    assert_eq!((reads(), alone[1].progress()), (3, (2, 2)));
}

#[test]
fn a_small_load_does_not_wait_for_a_large_one_and_a_future_is_woken() {
    struct Bell(std::sync::mpsc::Sender<()>);
    impl Wake for Bell {
        fn wake(self: Arc<Self>) {
            _ = self.0.send(());
        }
    }
    let (resources, _) = counted(web(&[("level", &["a.slow"]), ("a.slow", &[]), ("small", &[])]));
    let ((open, gate), (ring, rung)) = (channel::<()>(), channel());
    let gate = Mutex::new(gate);
    resources
        .add_loader(Loader::new("slow", move |_| Ok(gate.lock().unwrap().recv().is_ok())).suffix(".slow"));
    let level = resources.load::<Bytes>("level");
    let (mut future, waker) = (Box::pin(async { (&level).await }), Waker::from(Arc::new(Bell(ring))));
    let mut poll = || future.as_mut().poll(&mut Context::from_waker(&waker));
    assert!(poll().is_pending() && !level.wait_for(Duration::from_millis(20)));
    assert!(resources.load::<Bytes>("small").wait_for(PATIENCE));
    assert_eq!(level.status_with_dependencies(), Status::Loading);

    open.send(()).unwrap();
    let value = loop {
        rung.recv_timeout(PATIENCE).unwrap();
        if let Poll::Ready(value) = poll() {
            break value;
        }
    };
    assert_eq!(*value.unwrap(), "level");
}

#[test]
fn a_loader_may_block_on_a_load_and_its_value_may_hold_the_handle() {
    let resources = Resources::with_settings(Settings::default().threads(1));
    resources.mount_source("/", HostPath::new("/a.skpack"), web(&[("outer", &[]), ("inner", &[])])).unwrap();
    let inside = resources.clone();
    resources.add_loader(Loader::new("outer", move |_| {
        Ok(inside.load_with::<Bytes>("inner", unkept().asynchronous(false)))
    }));
    let outer = resources.load_with::<Handle<Bytes>>("outer", unkept());
    assert!(outer.wait_for(PATIENCE) && outer.get().unwrap().is_loaded());
    drop(outer);
    assert_eq!(resources.list(), []);
}

#[test]
fn many_threads_load_drop_and_mount_at_once() {
    let mut random = fastrand::Rng::with_seed(7);
    let all: Vec<_> = (0..40).map(|at| format!("f{at}")).collect();
    let needs: Vec<Vec<_>> =
        (0..40).map(|_| (0..random.usize(..3)).map(|_| &*all[random.usize(..40)]).collect()).collect();
    let package = web(&all.iter().zip(&needs).map(|(name, needs)| (&**name, &needs[..])).collect::<Vec<_>>());
    let (resources, _) = counted(package.clone());
    let events = resources.events();
    let churn = |seed| {
        let (mut random, mut held) = (fastrand::Rng::with_seed(seed), Vec::new());
        for _ in 0..400 {
            let name = &all[random.usize(..40)];
            let handle =
                resources.load_with::<Bytes>(name, unkept().keep(random.bool()).dependencies(random.bool()));
            match random.u8(..8) {
                0 => assert_eq!(*handle.wait().unwrap(), *name),
                1 => assert!(handle.wait_for(PATIENCE) && handle.is_loaded()),
                2 => held.push((handle, name)),
                3 => held.clear(),
                4 => _ = resources.unload_all_unused(),
                5 => {
                    let mount = resources.mount_source("/", HostPath::new("/b.skpack"), package.clone());
                    resources.unmount(mount.unwrap()).unwrap();
                }
                6 => {
                    let weak = handle.downgrade();
                    drop(handle);
                    held.extend(weak.upgrade().map(|handle| (handle, name)));
                }
                _ => _ = handle.release(),
            }
        }
        held.iter().for_each(|(handle, name)| assert_eq!(*handle.wait().unwrap(), **name));
    };
    std::thread::scope(|scope| (0..16).for_each(|seed| _ = scope.spawn(move || churn(seed))));
    resources.unload_all_unused();
    assert_eq!(resources.list(), []);

    let mut lives = HashMap::<_, Vec<_>>::new();
    events.try_iter().for_each(|event| lives.entry(event.key).or_default().push(event.kind));
    let is_whole = |life: &Vec<_>| {
        matches!(life[..], [EventKind::Destroyed] | [EventKind::Loaded, EventKind::Destroyed])
    };
    assert!(lives.len() > 100 && lives.values().all(is_whole), "{lives:?}");
}

#[test]
fn no_thread_outlives_resources_that_have_no_work() {
    let package = web(&[("a", &["b"]), ("b", &[])]);
    for _ in 0..100 {
        let (resources, token) = (Resources::new(), Arc::new(()));
        let held = token.clone();
        resources.add_loader(Loader::new("count", move |_| Ok(Arc::strong_count(&held))));
        resources.mount_source("/", HostPath::new("/a.skpack"), package.clone()).unwrap();
        assert!(resources.load::<usize>("a").wait_for(PATIENCE));
        drop(resources);
        assert_eq!(Arc::strong_count(&token), 1);
    }
}
