//! The files that are generated from the code. `INSTA_UPDATE=always` rewrites them.

use std::fs;

use scenekeep_tests::scratch::repository;

use super::{python, typescript};

#[track_caller]
fn check(path: &str, text: &str) {
    if std::env::var("INSTA_UPDATE").is_ok_and(|value| value == "always") {
        fs::write(repository(path), text).unwrap();
    }
    assert!(
        fs::read_to_string(repository(path)).unwrap() == text,
        "{path} is stale: run with INSTA_UPDATE=always"
    );
}

#[test]
fn the_published_schemas_are_current() {
    let all = [
        scenekeep_core::document::schemas(),
        scenekeep_core::export::schemas(),
        vec![("protocol", scenekeep_core::live::schema()), ("edit", scenekeep_core::workspace::schema())],
    ];
    for (name, schema) in all.concat() {
        check(&format!("docs/schemas/{name}.json"), &format!("{schema:#}\n"));
    }
}

#[test]
fn the_protocols_typescript_is_current() {
    check("host-wasm/lib/protocol.ts", &typescript::module(&scenekeep_core::live::schema()));
}

#[test]
fn the_protocols_python_is_current() {
    check("host-native/python/scenekeep/protocol.py", &python::module(&scenekeep_core::live::schema()));
}
