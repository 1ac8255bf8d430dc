use super::{CheckReport, Inquiry, deps, fix, verify};
use crate::export::export;
use crate::graph::Options;
use crate::hash::Entropy;
use crate::job::MemoryHost;
use crate::path::HostPath;
use crate::problem::{Code, Problem};
use crate::time::{Moment, Time};

const ENTROPY: Entropy = Entropy([7; 16]);

fn document(kind: &str, number: u32, members: &str) -> String {
    let id = format!("00000000-0000-4000-8000-{number:012}");
    format!(r#"{{"format": "scenekeep.{kind}", "version": 1, "id": "{id}", {members}}}"#)
}

fn sound(number: u32, clips: &[&str]) -> String {
    document("sound", number, &format!(r#""clips": {clips:?}"#))
}

fn project(files: &[(&str, &str)]) -> MemoryHost {
    files.iter().map(|(path, text)| (format!("/p/{path}"), text.to_string())).collect()
}

fn at(path: &str) -> HostPath {
    HostPath::new("/p").join(path)
}

fn lines(problems: &[Problem]) -> Vec<String> {
    let line = |problem: &Problem| {
        format!("{:?} {} {}{}", problem.severity, problem.code, problem.path, problem.pointer)
    };
    problems.iter().map(line).collect()
}

/// Checks the folder that holds `files`. Each of `expected` is a severity, a code and a place.
#[track_caller]
fn check(files: &[(&str, &str)], expected: &[&str]) -> CheckReport {
    let report = super::check(at(""), Options::default()).run(&mut project(files));
    assert_eq!(lines(&report.problems), expected);
    report
}

#[test]
fn a_plain_folders_models_are_checked_and_one_with_nothing_to_check_says_so() {
    check(&[("a.obj", "mtllib gone.mtl\nv 0 0 0\n")], &["Error missing-file a.obj"]);
    check(&[("a.txt", "")], &["Warning missing-file /p"]);
}

#[test]
fn a_folder_does_not_pass_for_the_projects_below_it() {
    let descriptor = r#"{"format": "scenekeep.project", "version": 1, "name": "P"}"#;
    let game = ("games/one/scenekeep.json", descriptor);
    let report = check(&[game], &["Error unsupported /p"]);
    assert!(report.problems[0].message.ends_with("`games/one`"));
    check(&[game, ("logo.obj", "v 0 0 0\n")], &["Warning unsupported /p"]);
    check(&[game, ("scenekeep.json", descriptor)], &[]);
    for excuse in [(".gitignore", "games\n"), ("games/one/scenekeep-manifest.json", "{}")] {
        check(&[game, excuse, (".git/HEAD", ""), ("logo.obj", "v 0 0 0\n")], &[]);
    }
    let mut host = project(&[game, ("scenekeep.json", descriptor)]);
    let report = super::check(at("games"), Options::default()).run(&mut host);
    assert_eq!(lines(&report.problems), ["Warning unsupported /p/games"]);
}

#[test]
fn a_component_beside_components_is_a_warning() {
    let entities = r#""entities": [{"id": "a", "transform": {}, "decal": {}, "mesh": null, "team": "red"}]"#;
    let descriptor = r#"{"format": "scenekeep.project", "version": 1, "name": "P", "providers": [{"component": "decal"}]}"#;
    check(
        &[("a.world", &document("world", 1, entities)), ("scenekeep.json", descriptor)],
        &["Warning malformed a.world/entities/0/transform", "Warning malformed a.world/entities/0/decal"],
    );
}

#[test]
fn only_an_unambiguous_typo_gets_a_suggestion() {
    let hint = |clip| {
        let bell = sound(1, &[clip]);
        let files = [("bell.sound", &*bell), ("step1.wav", "-"), ("cart.wav", "-"), ("card.wav", "-")];
        check(&files, &["Error missing-file bell.sound/clips/0"]).problems[0].hint.clone()
    };
    assert_eq!(hint("setp1.wav"), "Did you mean `step1.wav`?");
    // A numbered sibling, one of two equals, nothing alike, and the document itself.
    for clip in ["step2.wav", "carp.wav", "horn.wav", "bell.wav"] {
        assert_eq!(hint(clip), "Restore the file, or correct its name.", "{clip}");
    }
}

#[test]
fn strict_makes_a_warning_an_error_and_stops_an_export_before_it_writes() {
    let plan = r#"{"format": "scenekeep.export", "version": 1, "files": ["*.lua"]}"#;
    let (mut host, source) = (project(&[("export.json", plan)]), at("export.json"));
    for (strict, severity) in [(true, "Error"), (false, "Warning")] {
        let options = Options::default().strict(strict);
        let report = super::check(source.clone(), options.clone()).run(&mut host);
        assert_eq!(lines(&report.problems), [format!("{severity} missing-file export.json/files/0")]);
        let exported = export(source.clone(), HostPath::new("/out"), options, ENTROPY).run(&mut host);
        assert_eq!((exported.is_err(), host.files("/out").count()), (strict, usize::from(!strict)));
    }
}

#[test]
fn a_fix_changes_only_the_name_and_reports_what_is_left() {
    let mut host = project(&[("a.sound", &sound(1, &["Bell.wav", "gone.wav"])), ("bell.wav", "-")]);
    let moment = Moment { time: Time(0), entropy: ENTROPY };
    let fixed = fix(at(""), Options::default(), moment).run(&mut host).unwrap();
    assert_eq!(host.get("/p/a.sound").unwrap(), &sound(1, &["bell.wav", "gone.wav"]));
    assert_eq!(lines(&fixed.report.problems), ["Error missing-file a.sound/clips/1"]);
}

#[test]
fn verifying_finds_changed_and_unlisted_files() {
    let mut host = project(&[("a.sound", &sound(1, &["a.wav"])), ("a.wav", "-")]);
    export(at("a.sound"), HostPath::new("/out"), Options::default(), ENTROPY).run(&mut host).unwrap();
    let files = host.files("/out").map(|(path, bytes)| (format!("/out/{path}"), bytes.to_vec()));
    let changes = [("/out/a.wav".into(), b"+".to_vec()), ("/out/extra".into(), Vec::new())];
    let report = verify(HostPath::new("/out"), Options::default())
        .run(&mut MemoryHost::from_iter(files.chain(changes)));
    assert_eq!(
        (report.files, lines(&report.problems)),
        (2, vec!["Error corrupt a.wav".into(), "Warning corrupt extra".into()])
    );
}

#[test]
fn each_inquiry_has_its_own_part_of_the_graph() {
    let (a, b) = (sound(1, &["a.wav", "both.wav"]), sound(2, &["both.wav"]));
    let mut host = project(&[("a.sound", &a), ("b.sound", &b), ("a.wav", "-"), ("both.wav", "-")]);
    let mut files = |source, inquiry| {
        let answer = deps(at(source), inquiry, Options::default()).run(&mut host);
        answer.map(|answer| Vec::from_iter(answer.files.keys().map(ToString::to_string)).join(" "))
    };
    assert_eq!(files("a.sound", Inquiry::Tree).unwrap(), "a.sound a.wav both.wav");
    assert_eq!(files("both.wav", Inquiry::Users).unwrap(), "a.sound b.sound both.wav");
    assert_eq!(files("a.sound", Inquiry::Why(at("a.wav"))).unwrap(), "a.sound a.wav");
    assert_eq!(files("b.sound", Inquiry::Unused).unwrap(), "a.sound a.wav");
    assert!(files("b.sound", Inquiry::Why(at("a.wav"))).unwrap_err().has(Code::NotCarried));
}
