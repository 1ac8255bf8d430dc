//! One suite against every host, and what only a real disk can show.

use std::time::Duration;

use scenekeep::job::{FailureKind, Host, MemoryHost, Request};
use scenekeep::{Disk, HostPath, host_path};
use scenekeep_tests::conformance;
use scenekeep_tests::scratch::Scratch;
use scenekeep_tests::simulator::{Profile, ROOT, SimDisk};

#[test]
fn the_memory_host_conforms() {
    conformance::run(&mut MemoryHost::default(), &HostPath::new("/"));
}

#[test]
fn the_disk_conforms() {
    let scratch = Scratch::empty();
    conformance::run(&mut Disk::new(), &host_path(scratch.path("")).unwrap());
}

#[test]
fn the_simulator_conforms_in_every_profile() {
    for profile in Profile::ALL {
        conformance::run(&mut SimDisk::new(profile, [("other", "")]), &HostPath::new(ROOT));
    }
}

#[test]
fn readers_share_a_lock_and_a_saver_holds_it_alone() {
    let scratch = Scratch::with([("lock", "")]);
    let lock = |disk: &mut Disk, exclusive| {
        let path = host_path(scratch.path("lock")).unwrap();
        disk.perform(&[Request::Lock { path, exclusive }]).remove(0).map(drop).map_err(|failure| failure.kind)
    };
    let [mut first, mut second, mut saver] = [(); 3].map(|()| Disk::new().lock_timeout(Duration::ZERO));
    assert_eq!(
        [lock(&mut first, false), lock(&mut second, false), lock(&mut saver, true)],
        [Ok(()), Ok(()), Err(FailureKind::Busy)]
    );
    first.release();
    drop(second);
    assert_eq!([lock(&mut saver, true), lock(&mut first, false)], [Ok(()), Err(FailureKind::Busy)]);
}

/// An editor moves these between threads, or shares them. It fails by not compiling.
const _: () = {
    use scenekeep::{document, job, package, resources, save};
    use scenekeep_core::{live, workspace};
    const fn moves<T: Send + std::fmt::Debug>() {}
    const fn is_shared<T: Send + Sync + std::fmt::Debug>() {}
    moves::<(scenekeep::Workspace, workspace::WorkspaceState, scenekeep::Disk, job::Step<()>)>();
    moves::<(workspace::Saving, workspace::Prepared, scenekeep_core::resources::Task)>();
    is_shared::<(workspace::Snapshot, scenekeep::Graph, document::Document, scenekeep::Options)>();
    is_shared::<(scenekeep::Error, save::SaveError, package::Reader, live::Session, scenekeep::Server)>();
    is_shared::<(resources::Resources, resources::Handle<String>)>();
};
