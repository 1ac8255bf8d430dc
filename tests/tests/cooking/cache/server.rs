//! A cache on a server. `judges/cache.sh` does the same with nginx.

use std::time::{Duration, Instant};

use scenekeep_tests::scratch::Scratch;

use super::mock::{Manner, Mock};
use super::{check, pack, project};

/// A server that has all of [`project`].
fn filled() -> Mock {
    let (scratch, mock) = (project(), Mock::start());
    check(&scratch, &mut pack(&scratch, &format!("--cache {} --cache-upload", mock.url)), (0, 4), None);
    mock
}

#[test]
fn a_server_is_only_read_unless_asked_and_the_folder_is_in_front() {
    let (scratch, mock) = (project(), Mock::start());
    let flag = format!("--cache {}", mock.url);
    check(&scratch, &mut pack(&scratch, &flag), (0, 4), None);
    assert_eq!(
        std::mem::take(&mut mock.state().log),
        vec![("GET".into(), "Basic YW5uOnNlY3JldA==".into()); 4]
    );
    check(&scratch, &mut pack(&scratch, &flag), (4, 0), None);
    assert_eq!(mock.state().log, []);

    // What the folder has is uploaded too, once.
    for puts in [8, 0] {
        let mut command = pack(&scratch, &flag);
        check(
            &scratch,
            command.envs([("SCENEKEEP_CACHE_UPLOAD", "1"), ("SCENEKEEP_CACHE_TOKEN", "secret")]),
            (4, 0),
            None,
        );
        let log = std::mem::take(&mut mock.state().log);
        assert!(log.iter().all(|(_, credentials)| credentials == "Bearer secret"));
        assert_eq!(log.iter().filter(|(method, _)| method == "PUT").count(), puts);
    }
    let other = project();
    check(&other, pack(&other, "--cache cache").env("SCENEKEEP_CACHE", &mock.url), (4, 0), None);
    check(&other, &mut pack(&other, "--cache cache"), (4, 0), None);
}

#[test]
fn a_wrong_entry_costs_only_itself_and_an_upload_mends_it() {
    let mock = filled();
    let paths = Vec::from_iter(mock.state().files.keys().cloned());
    let right = mock.state().files.clone();
    let (named, entry) = (&paths[0], &paths[4]);
    for (path, wrong) in
        [(named, right[&paths[1]].clone()), (named, "<html>".into()), (entry, vec![0; 1 << 20])]
    {
        mock.state().files.insert(path.clone(), wrong);
        let scratch = project();
        let flags = format!("--cache {} --cache-upload", mock.url);
        check(&scratch, &mut pack(&scratch, &flags), (3, 1), Some("an entry is damaged"));
        assert!(mock.state().files == right);
    }
}

/// Packs so many textures that a cost for each would show.
#[track_caller]
fn check_failing(manner: Manner, words: &str) {
    let (scratch, mock) = (project(), filled());
    (4..40)
        .for_each(|seed| scratch.write(&format!("game/{seed}.tga"), scenekeep_tests::textures::tga(seed, 4)));
    mock.state().manner = manner;
    let (start, cached) = (Instant::now(), if manner == Manner::RefusesUploads { 4 } else { 0 });
    let mut command = pack(&scratch, &format!("--cache {} --cache-upload", mock.url));
    check(&scratch, &mut command, (cached, 40 - cached), Some(words));
    assert!(start.elapsed() < Duration::from_secs(15), "{:?}", start.elapsed());
}

#[test]
fn a_server_that_fails_costs_one_note() {
    check_failing(Manner::HangsUp, "can't read the cache at http://127.0.0.1:");
    check_failing(Manner::Refuses, "403 Forbidden, so check the token or the password");
    check_failing(Manner::RefusesUploads, "can't upload");
}

#[test]
fn a_silent_server_is_waited_for_once() {
    check_failing(Manner::Silent, "too slow");
}

#[test]
fn a_server_that_drips_is_given_up() {
    check_failing(Manner::Drips, "too slow");
}

#[test]
fn wrong_flags_are_refused_without_the_url() {
    let scratch = Scratch::empty();
    for flags in [
        "--cache grpc://ann:secret@cache",
        "--cache a:secret@cache/team",
        "--cache cache:8080",
        "--cache-upload",
        "--no-cache --cache http://ann:secret@cache",
    ] {
        let output = pack(&scratch, flags).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.code() == Some(2) && !printed.contains("secret"), "{printed}");
    }
}
