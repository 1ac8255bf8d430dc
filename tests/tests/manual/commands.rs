//! The command reference is the program's own help, and each page's commands run in its order.

use std::fs;

use scenekeep_tests::scratch::{Scratch, files_of, program, repository};

use super::pages::{blocks, pages};

const GENERATED: &str = "<!-- The rest is generated from --help. -->\n";
const HEADINGS: &str = "\n| Command | Does | Options |\n|---|---|---|\n";

fn help(command: &str) -> String {
    let output = Scratch::empty().command(&format!("{command} -h")).env("COLUMNS", "100").output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

/// The rows for the commands below `command`, without the options that all of them share.
fn reference(command: &str) -> String {
    let (text, shared) = (help(command), ["--root", "--strict", "--json", "--help"]);
    let listed =
        text.split("Commands:\n").skip(1).flat_map(|list| list.lines().take_while(|line| !line.is_empty()));
    let names = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name));
    let below: String = names.map(|name| reference(format!("{command} {name}").trim())).collect();
    if !below.is_empty() {
        return below;
    }
    let (about, rest) = text.split_once("\n\nUsage: scenekeep ").unwrap();
    let usage =
        rest.lines().next().unwrap().replace(" [OPTIONS]", "").replace(['<', '>'], "").replace('|', r"\|");
    let is_option = |line: &&str| line.starts_with("      --") || line.starts_with("  -");
    let options =
        rest.lines().filter(is_option).filter_map(|line| line.split(' ').find(|word| word.starts_with("--")));
    let options =
        Vec::from_iter(options.filter(|option| !shared.contains(option)).map(|option| format!("`{option}`")));
    format!("| `{usage}` | {}. | {} |\n", about.replace('\n', " "), options.join(" "))
}

#[test]
fn the_command_reference_is_current() {
    let path = repository("docs/commands.md");
    let page = fs::read_to_string(&path).unwrap();
    let current = [page.split(GENERATED).next().unwrap(), GENERATED, HEADINGS, &reference("")].concat();
    if std::env::var("INSTA_UPDATE").is_ok_and(|value| value == "always") {
        fs::write(&path, &current).unwrap();
    }
    assert!(
        fs::read_to_string(&path).unwrap() == current,
        "docs/commands.md is stale: run with INSTA_UPDATE=always"
    );
}

/// Whether `text` is `expected`, in which `…` stands for any part of a line.
fn matches(expected: &str, text: &str) -> bool {
    let Some((start, rest)) = expected.split_once('…') else { return expected == text };
    let Some(text) = text.strip_prefix(start) else { return false };
    let line = text.find('\n').unwrap_or(text.len());
    (0..=line).any(|at| text.get(at..).is_some_and(|text| matches(rest, text)))
}

/// A `console` block must print what it shows. An `sh` block must succeed, unless it builds something: the judges do those.
#[test]
fn every_command_runs() {
    for (path, page) in pages() {
        let (mut script, mut expected) = ("exec 2>&1\n".to_owned(), String::new());
        for (language, code) in blocks(&page) {
            match language {
                "sh" if ["cargo ", "cmake ", "host-wasm/", "pip "].iter().any(|tool| code.contains(tool)) => {
                }
                "sh" => script += &format!("set -e\n{{\n{code}\n}} >>\"$HOME/log\" 2>&1\nset +e\n"),
                "console" => {
                    for line in code.lines() {
                        match line.strip_prefix("$ ") {
                            Some(command) => script += &format!("{command}\n"),
                            None => expected += &format!("{line}\n"),
                        }
                    }
                }
                _ => {}
            }
        }
        // A page is read in a clone, or in a project.
        let (scratch, courtyard) = (Scratch::empty(), files_of(&repository("testdata/courtyard")));
        for (path, bytes) in &courtyard {
            ["work", "work/testdata/courtyard"]
                .iter()
                .for_each(|folder| scratch.write(&format!("{folder}/{path}"), bytes));
        }
        if page.contains("testdata/courtyard") || page.contains("testdata/godot") {
            fs::remove_file(scratch.path("work/scenekeep.json")).unwrap();
            for (path, bytes) in files_of(&repository("testdata/godot")) {
                scratch.write(&format!("work/testdata/godot/{path}"), bytes);
            }
        }
        for (from, to) in [("flag.fbx", "hall.fbx"), ("../courtyard/textures/moss.png", "cloth.png")] {
            fs::copy(repository("testdata/models").join(from), scratch.path("work/models").join(to)).unwrap();
        }
        scratch.write(
            ".gitconfig",
            "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n",
        );
        std::os::unix::fs::symlink(program(), scratch.path("scenekeep")).unwrap();
        let script = format!("PATH=$HOME:$PATH; cd work; git init -q\n{script}echo Done");
        let output = scratch.shell(&script).env("HOME", scratch.path("")).output().unwrap();
        let (printed, log) =
            (String::from_utf8(output.stdout).unwrap(), fs::read_to_string(scratch.path("log")));
        assert!(
            matches(&(expected + "Done\n"), &printed),
            "{path} printed:\n{printed}\n{}",
            log.unwrap_or_default()
        );
    }
}
