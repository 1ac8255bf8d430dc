//! Reviewing a change, and settling conflicts for one side.

use scenekeep_core::merge::{Side, Versions, merge_documents_favoring};
use scenekeep_core::reference::Providers;
use scenekeep_tests::scratch::{Scratch, document, id};
use serde_json::{Value, json};

fn world(entities: &str) -> String {
    document("world", 1, &format!("\"entities\": [\n{entities}\n]"))
}

#[test]
fn a_change_reads_by_entity_and_field_and_stays_text() {
    let old = world(
        r#"{"id": "gate", "name": "Gate", "components": {"transform": {"scale": [1, 1, 1]}}}, {"id": "old"}"#,
    );
    let new = world(
        r#"{"id": "gate", "name": "Gate", "components": {"transform": {"scale": [1, 2, 1]}}}, {"id": "\u001b[2J\n", "visible": false}"#,
    );
    let scratch = Scratch::with([("a.world", old), ("b.world", new)]);
    let expected = r"$ scenekeep diff a.world b.world
- entity old
~ entity gate (Gate)
    ~ /components/transform/scale: [1,1,1] -> [1,2,1]
+ entity \u{1b}[2J\n
    + /visible: false
[exit 0]
";
    assert_eq!(scratch.run("diff a.world b.world"), expected);
    let field = json!({"field": "/components/transform/scale", "old": "[1,1,1]", "new": "[1,2,1]"});
    assert_eq!(scratch.json("diff a.world b.world")["changes"][1]["fields"], json!([field]));
    assert_eq!(scratch.problems("diff a.world c.world"), ["error missing-file $SCRATCH/c.world"]);
    assert!(scratch.run("diff a.world").ends_with("[exit 2]\n"));
}

#[test]
fn a_checkpoint_is_compared_by_field() {
    let scratch = Scratch::with([("a.world", world(r#"{"id": "gate", "visible": true}"#))]);
    scratch.json("checkpoint create first");
    scratch.replace("a.world", "true", "false");
    let expected = "changed a.world\n  ~ entity gate\n      ~ /visible: true -> false\n";
    assert!(scratch.run("checkpoint compare first").contains(expected));
    let result = scratch.json("checkpoint compare . first");
    assert_eq!(
        (&result["changed"], &result["diffs"]["a.world"]["changes"][0]["name"]),
        (&json!(["a.world"]), &json!("gate"))
    );
}

#[test]
#[cfg(unix)]
#[ignore = "it needs git"]
fn git_shows_added_renamed_deleted_broken_and_unmerged_files() {
    let scene = |name: &str| {
        format!("[gd_scene format=3]\n\n[node name=\"{name}\" type=\"Node\"]\nprocess_mode = 1\n")
    };
    let files =
        [("project.godot", "config_version=5\n".into()), ("-a.tscn", scene("A")), ("b.tscn", scene("B"))];
    let scratch = Scratch::with(files);
    let script = r#"exec 2>&1; set -e; git init -qb main; git config user.name T; git config user.email t@example.invalid
        "$PROGRAM" merge --install; git add .; git commit -qm start; git show --ext-diff
        git mv -- -a.tscn c.tscn; sed 's/= 1/= 2/' c.tscn >t; mv t c.tscn; git add .; git diff --cached; git commit -qm two
        echo '[node' >>b.tscn; git diff; git rm -qf b.tscn; git diff --cached; git commit -qm three
        git checkout -qb other HEAD~; echo 'x = 1' >>c.tscn; git commit -qam one; git checkout -q main
        echo 'x = 2' >>c.tscn; git commit -qam two; git merge -q other || git diff --cached"#;
    let mut shell = scratch.shell(script);
    shell.env("PROGRAM", scenekeep_tests::scratch::program()).env("PATH", "/usr/bin:/bin");
    let output =
        shell.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CONFIG_GLOBAL", "/dev/null").output().unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{said}");
    for expected in [
        "a/-a.tscn b/-a.tscn\nnew file mode 100644\n",
        "+ node . (A: Node)\n    + process_mode: 1\n",
        "a/-a.tscn b/c.tscn\n~ node . (A: Node)\n    ~ process_mode: 1 -> 2\n",
        "can't be read at line 5",
        "\n+[node\n",
        "deleted file mode 100644\n",
        "- node . (B: Node)\n",
        "* Unmerged path c.tscn\n",
    ] {
        assert!(said.contains(expected), "no {expected} in {said}");
    }
}

/// The results for our side and for theirs. `None` if a conflict is left.
fn settled(name: &str, [base, ours, theirs]: [&str; 3]) -> [Option<String>; 2] {
    [Side::Ours, Side::Theirs].map(|side| {
        let versions = Versions { base, ours, theirs };
        let merged =
            merge_documents_favoring(&name.parse().unwrap(), versions, &Providers::built_in(), Some(side))
                .unwrap();
        assert!(!merged.problems.is_empty(), "there was no conflict");
        merged
            .problems
            .iter()
            .all(|problem| !problem.is_error())
            .then(|| String::from_utf8(merged.bytes.into()).unwrap())
    })
}

/// Each is a list of entities, written as `id`, `id<parent` or `id=name`.
#[track_caller]
fn check_entities(versions: [&str; 3], expected: [&str; 2]) {
    let text = |entities: &str| {
        let entity = |word: &str| match word.split_at(1) {
            (id, "") => json!({"id": id}),
            (id, rest) => json!({"id": id, if rest.starts_with('<') { "parent" } else { "name" }: rest[1..]}),
        };
        world(&Vec::from_iter(entities.split(' ').map(|word| entity(word).to_string())).join(",\n"))
    };
    let parse = |text: String| serde_json::from_str::<Value>(&text).unwrap();
    let results = settled("a.world", versions.map(text).each_ref().map(String::as_str));
    assert_eq!(results.map(|result| result.map(parse)), expected.map(|entities| Some(parse(text(entities)))));
}

#[test]
fn a_side_wins_only_the_conflicts() {
    check_entities(["a b c", "a=1 b=1 c", "a=2 b c=2"], ["a=1 b=1 c=2", "a=2 b=1 c=2"]);
    let lines = settled("a.txt", ["a\n.\nb\n.\nc\n", "1\n.\n1\n.\nc\n", "2\n.\nb\n.\n2\n"]);
    assert_eq!(lines, ["1\n.\n1\n.\n2\n", "2\n.\n1\n.\n2\n"].map(|text| Some(text.into())));
}

#[test]
fn no_parent_is_left_dangling() {
    check_entities(["a b<a x y", "x=1 y", "a b<a c<b d<c x y<b z"], ["x=1 y z", "a b<a c<b d<c x=1 y<b z"]);
    check_entities(["a b<a x", "x=1", "a b<a x c<a"], ["x=1", "a x=1 c<a"]);
    check_entities(["a b x", "a<b b x=1", "a b<a x c<b"], ["a<b b x=1 c<b", "a b<a x=1 c<b"]);
}

#[test]
fn a_resource_that_is_used_stays_and_one_of_two_with_an_id_goes() {
    let embedded = |alias: &str| {
        format!(
            r#""{alias}": {{"embedded": {{"format": "scenekeep.material", "version": 1, "id": "{}"}}}}"#,
            id(2)
        )
    };
    let text = |declared: Option<&str>, entities: &[(&str, &str)]| {
        let user =
            |(id, alias): &(&str, &str)| json!({"id": id, "components": {"material": {"resource": alias}}});
        let (resources, entities) =
            (declared.map(embedded).unwrap_or_default(), Value::from_iter(entities.iter().map(user)));
        document("world", 1, &format!("\"resources\": {{{resources}}},\n\"entities\": {entities}"))
    };
    let parse = |text: Option<String>| serde_json::from_str::<Value>(&text.unwrap()).unwrap();
    let used = text(Some("red"), &[("a", "red")]);
    for result in settled("a.world", [&text(Some("red"), &[]), &text(None, &[]), &used]) {
        assert_eq!(parse(result), parse(Some(used.clone())));
    }
    let [ours, _] =
        settled("a.world", [&text(None, &[]), &used, &text(Some("blue"), &[("b", "blue")])]).map(parse);
    assert_eq!(Vec::from_iter(ours["resources"].as_object().unwrap().keys()), ["red"]);
    assert_eq!(ours["entities"][1], json!({"id": "b", "components": {}}));
}

#[test]
fn two_items_with_one_number_are_left_to_a_person() {
    let with = |list: &str| {
        r#"{"nextUid": 2, "a": [], "b": []}"#
            .replace(&format!("{list}\": ["), &format!("{list}\": [{{\"uid\": 1}}"))
    };
    assert_eq!(settled("a.json", [&with("c"), &with("a"), &with("b")]), [None, None]);
}

#[test]
fn a_scene_keeps_only_the_winners_resources() {
    let scene = |texture: &str, rest: &str| {
        format!(
            "[gd_scene format=3]\n\n[ext_resource type=\"Texture2D\" uid=\"uid://{texture}\" path=\"res://{texture}.png\" id=\"{texture}\"]\n\n\
             [node name=\"A\" type=\"Sprite2D\"]\ntexture = ExtResource(\"{texture}\")\n{rest}"
        )
    };
    let results = settled("a.tscn", [&scene("b", ""), &scene("c", ""), &scene("d", "visible = false\n")]);
    assert_eq!(results, ["c", "d"].map(|texture| Some(scene(texture, "visible = false\n"))));
}

#[test]
fn the_flags_settle_a_conflict_whose_values_are_shown_where_they_differ() {
    let long = |last: u8| format!("{{\"heights\": \"{}{last}\"}}", "0,".repeat(80));
    let scratch = Scratch::with([("base", long(1)), ("ours", long(2)), ("theirs", long(3))]);
    let result = scratch.json("merge base ours theirs --theirs --strict");
    let message = result["problems"][0]["message"].as_str().unwrap();
    assert!(message.contains("0,2\", and theirs has …") && message.ends_with("0,3\""), "{message}");
    assert_eq!((&result["ok"], scratch.read("ours")), (&json!(true), long(3)));
}
