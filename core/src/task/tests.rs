use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use bytes::Bytes;

use super::queue::MEMORY;
use super::runner::Finished;
use super::*;
use crate::hash::Digest;
use crate::job::{Abilities, Answer, FailureKind, Host, MemoryHost, Reply, Request, Step, Summary};
use crate::problem::{Code, Position, Problem};

/// A host that has nothing but a cache.
#[derive(Default)]
struct Cache(BTreeMap<Digest, Bytes>);

impl Host for Cache {
    fn perform(&mut self, requests: &[Request]) -> Vec<Reply> {
        let answer = |request: &Request| match request {
            Request::CacheGet { key, .. } => {
                let bytes = self.0.get(key).ok_or(FailureKind::NotFound)?.clone();
                Ok(Answer::Bytes { size: bytes.len() as u64, bytes })
            }
            Request::CachePut { key, pieces } => {
                self.0.insert(*key, pieces.concat().into());
                Ok(Answer::Done)
            }
            Request::CacheFlush => Ok(Answer::Done),
            _ => Ok(Answer::Abilities(Abilities { cache: true, ..Abilities::NONE })),
        };
        requests.iter().map(answer).collect()
    }

    fn release(&mut self) {}
}

fn key(word: &str) -> Digest {
    Key::new("shout", 1).with(word).finish()
}

fn shout(word: &str) -> crate::Result<Output> {
    let warning = Problem::warning(Code::NotCarried, "case is lost", "Whisper.").in_file("a").at("/b");
    let warning = warning.on(Some(Position { line: 2, column: 3 }));
    if word.is_empty() {
        return Err(warning.into());
    }
    Ok(Output { bytes: word.to_uppercase().into(), problems: vec![warning] })
}

fn start(tasks: Vec<Task>) -> Step<Result<Finished, Problem>> {
    Step::start(async move |io| run_all(&io, tasks).await)
}

/// Runs a task for each word, and compares how many were cached, how many ran and whether there is a note.
#[track_caller]
fn check(host: &mut impl Host, words: &[&'static str], (cached, encoded, has_note): (u64, u64, bool)) {
    let runs = Arc::new(AtomicU64::new(0));
    let task = |&word: &&'static str| {
        let runs = runs.clone();
        let work = move |_: &Monitor| {
            runs.fetch_add(1, SeqCst);
            shout(word)
        };
        Task { key: Some(key(word)), memory: 1, work: Box::new(work) }
    };
    let Finished { outputs, counts, note } = start(words.iter().map(task).collect()).run(host).unwrap();
    assert_eq!(outputs, Vec::from_iter(words.iter().map(|word| shout(word))));
    assert_eq!((counts, runs.load(SeqCst), note.is_some()), (Counts { cached, encoded }, encoded, has_note));
}

#[test]
fn equal_keys_run_once_and_a_cache_keeps_all_but_failures() {
    check(&mut MemoryHost::default(), &["a", "b", "a"], (0, 2, false));
    let mut cache = Cache::default();
    check(&mut cache, &["a", "b", "a", ""], (0, 3, false));
    check(&mut cache, &["c", "b", "a", "b", ""], (2, 2, false));
}

#[test]
fn an_entry_that_is_damaged_or_belongs_to_another_key_is_replaced() {
    let mut cache = Cache::default();
    check(&mut cache, &["a", "b"], (0, 2, false));
    let whole = cache.0[&key("a")].clone();
    let flipped = (0..whole.len()).map(|at| {
        let mut bytes = whole.to_vec();
        bytes[at] ^= 1;
        Bytes::from(bytes)
    });
    let cut = (0..whole.len()).map(|length| whole.slice(..length));
    for wrong in flipped.chain(cut).chain([cache.0[&key("b")].clone()]) {
        cache.0.insert(key("a"), wrong);
        check(&mut cache, &["a", "b"], (1, 1, true));
        assert_eq!(cache.0[&key("a")], whole);
    }
}

#[test]
fn running_tasks_stay_within_the_memory_and_a_larger_one_runs_alone() {
    let used = Arc::new(AtomicU64::new(0));
    let task = |memory: u64| {
        let used = used.clone();
        let work = move |_: &Monitor| {
            let others = used.fetch_add(memory, SeqCst);
            (0..1000).for_each(|_| std::thread::yield_now());
            assert!(others == 0 || others + memory <= MEMORY);
            used.fetch_sub(memory, SeqCst);
            Ok(Output::default())
        };
        Task { key: None, memory, work: Box::new(work) }
    };
    let tasks = [1, 2, 2, 9, 1, 1, 2, 3].map(|thirds| task(thirds * MEMORY / 3));
    assert_eq!(
        start(tasks.into()).run(&mut MemoryHost::default()).unwrap().outputs,
        vec![Ok(Output::default()); 8]
    );
}

#[cfg(feature = "parallel")]
#[test]
fn a_task_that_never_ends_shows_progress_and_stops_on_a_cancel() {
    let (stopped, has_stopped) = std::sync::mpsc::channel();
    let work = move |monitor: &Monitor| {
        monitor.advance(0.25)?;
        while monitor.advance(0.0).is_ok() {}
        stopped.send(()).unwrap();
        Ok(Output::default())
    };
    let mut cache = Cache::default();
    let mut step = start(vec![Task { key: Some(key("a")), memory: 1, work: Box::new(work) }]);
    while let Step::Wait(mut job) = step {
        if job.progress().done == 250 {
            job.cancel();
        }
        let replies = cache.perform(job.requests());
        step = job.resume(replies);
    }
    assert_eq!(step.run(&mut cache).err(), Some(Problem::cancelled()));
    has_stopped.recv().unwrap();
    assert!(cache.0.is_empty());
}

#[test]
fn an_action_result_is_read_past_the_fields_that_a_server_adds() {
    let entry = Summary { size: 300, digest: Digest([0xab; 32]) };
    let message = action_result::write(entry);
    let expected =
        [b"\x12\x4e\x0a\x05entry\x12\x45\x0a\x40", "ab".repeat(32).as_bytes(), b"\x10\xac\x02"].concat();
    assert_eq!(message, expected);
    // An exit code, and the execution's metadata.
    let amended = [b"\x20\x80\x01\x4a\x03\x0a\x01w", &message[..]].concat();
    assert_eq!(action_result::read(&amended), Some(entry));
    assert!((0..message.len()).all(|length| action_result::read(&message[..length]).is_none()));
}
