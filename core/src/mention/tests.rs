use std::ops::Range;

use super::{in_string, is_text, provider_for};
use crate::reference::{Providers, Role, Scan};
use crate::text::Encoding;

/// The candidates in a file, each with its span.
fn scanned(file_name: &str, bytes: &[u8]) -> Vec<(Range<usize>, String)> {
    let providers = Providers::none();
    let mut scan = Scan::new(&providers);
    provider_for(file_name).into_iter().for_each(|provider| provider.scan_bytes(bytes, &mut scan));
    let named =
        scan.placed.iter().filter_map(|(finding, place)| Some((place.span.clone()?, finding.reference()?)));
    named.map(|(span, reference)| (span, reference.name.clone())).collect()
}

/// Compares the candidates that end in `.png`, in each encoding and with each line end.
#[track_caller]
fn check(file_name: &str, text: &str, expected: &[&str]) {
    for encoding in [Encoding::Utf8, Encoding::Utf8WithBom, Encoding::Utf16Le, Encoding::Utf16Be] {
        for line_end in ["\n", "\r\n", "\r"] {
            let bytes = [encoding.bom(), &encoding.encode(&text.replace('\n', line_end))].concat();
            let names = scanned(file_name, &bytes).into_iter().map(|(_, name)| name);
            let names = Vec::from_iter(names.filter(|name| name.ends_with(".png")));
            assert_eq!(names, expected, "{file_name} in {encoding:?} with {line_end:?}");
        }
    }
}

#[track_caller]
fn check_string(text: &str, expected: &[&str]) {
    let describe = |(range, reference): (Range<usize>, crate::reference::Reference)| {
        assert!(text[range].replace('\\', "/").ends_with(&reference.name));
        reference.name + if reference.role == Role::Prefix { "…" } else { "" }
    };
    assert_eq!(Vec::from_iter(in_string(text).into_iter().map(describe)), expected, "{text}");
}

#[track_caller]
fn check_rewrite(file_name: &str, before: &str, (old, new): (&str, &str), after: &str) {
    let found = scanned(file_name, before.as_bytes());
    let names =
        Vec::from_iter(found.into_iter().filter(|(_, name)| name == old).map(|(span, _)| (span, new)));
    let mut bytes = before.as_bytes().to_vec();
    for splice in provider_for(file_name).unwrap().encode_names(&bytes, &names).unwrap().into_iter().rev() {
        bytes.splice(splice.range, splice.bytes);
    }
    assert_eq!(str::from_utf8(&bytes).unwrap(), after);
    assert_eq!(scanned(file_name, &bytes).iter().filter(|(_, name)| name == new).count(), names.len());
}

#[test]
fn one_string_may_hold_several_paths() {
    check_string("a.png;art/b.png", &["a.png", "art/b.png"]);
    check_string("a.png, b.png", &["a.png", "a.png, b.png", "b.png"]);
    check_string("[img=9]art/a.png[/img]", &["9]art/a.png", "art/a.png"]);
    check_string("url(my art/a (1).png)", &["url(my art/a (1).png", "my art/a (1).png", "art/a (1).png"]);
    check_string("art/cut stone.png", &["art/cut stone.png"]);
    check_string(".\\art\\a.png?v=2", &["art/a.png"]);
    check_string("icon:\u{a0}a.png", &["a.png"]);
    check_string("data/LICENSE", &["data/LICENSE"]);
}

#[test]
fn numbers_addresses_and_names_that_code_completes_are_no_candidates() {
    for text in [
        "1.5",
        "1.5e3",
        "https://example.com/a.png",
        "C:\\art\\a.png",
        "user://a.png",
        "/a.png",
        "{x}a.png",
        ".png",
        "$CDN/art/a.png",
        "$(CDN)/art/a.png",
        "${baseUrl}/art/a.png",
        "{mod}art/a.png",
        "%s/art/a.png",
    ] {
        check_string(text, &[]);
    }
    check_string("${root}/art/a.png", &["art/a.png"]);
    check_string("$GAME_DIR/art/a.png", &["art/a.png"]);
}

#[test]
fn one_name_among_numbers_is_found_however_its_dot_is_written() {
    for (file_name, text, name) in [
        ("a.csv", "0.5,1.25\n2.5,a.c", "a.c"),
        ("a.csv", "0.5,1.25\n2.5,a.7z", "a.7z"),
        ("a.csv", "0.5,art/stone", "art/stone"),
        ("a.json", r#"[0.5, "a\u002epng"]"#, "a.png"),
        ("a.xml", r#"<a b="1.&#112;ng">"#, "1.png"),
    ] {
        let names = Vec::from_iter(scanned(file_name, text.as_bytes()).into_iter().map(|(_, name)| name));
        assert_eq!(names, [name], "{text}");
    }
}

#[test]
fn godots_names_keep_their_scheme() {
    check_string("[img]res://a b.png[/img]", &["res://a b.png"]);
    check_string("res://a.png,res://b.png", &["res://a.png", "res://b.png"]);
    check_string("*uid://b1", &["uid://b1"]);
    check_string("res://levels/", &["res://levels/…"]);
    check_string("res://levels/l_{0}.tscn", &["res://levels/l_…"]);
    check_string("res://levels/%02d.tscn", &["res://levels/…", "res://levels/%02d.tscn"]);
    check_string("res://", &[]);
}

#[test]
fn a_shorter_candidate_knows_the_longer_one() {
    let found = in_string("old art/a.png");
    assert_eq!(
        Vec::from_iter(found.iter().map(|(_, reference)| reference.part_of.as_deref())),
        [None, Some("old art/a.png")]
    );
}

#[test]
fn strings_are_told_from_comments_in_scripts() {
    let both = &["a.png", "b.png"];
    check("x.lua", "-- it's 'no.png'\nf('a.png') --[==[\n\"no.png\" ]==] g[[b.png]] no.png", both);
    check("x.js", "/* 'no.png' */ s.split(/[\"/]/); f(\"a.png\", 1 / 2, `b.png`) // 'no.png'", both);
    check(
        "x.py",
        "def f():\n  \"\"\"'no.png'\"\"\"\n  x = 1 // f('a.png') # 'no.png'\n  g(\n  '''b.png''')",
        both,
    );
    check("x.cpp", "#include <a.png>\nchar c = '\"'; f(R\"x(b.png)x\"); // \"no.png\"", both);
    check("x.cs", "F(@\"art\\\", @\"art\\new.png\", \"art\\\\\\u00e9.png\");", &["art/new.png", "art/é.png"]);
    check("x.rs", "fn f<'a>(c: &'a str) { g('\"', \"a.png\", r#\"b.png\"#) } // \"no.png\"", both);
    check("Makefile", "# no.png\nout: a.png 'b.png'", both);
}

#[test]
fn a_path_that_code_joins_to_another_folder_is_no_candidate() {
    for code in [
        "path.join(os.homedir(), 'a.png')",
        "os.path.join(\n  modDir,\n  r'art/a.png')",
        "join(__dirname, 'mods', 'a.png')",
        "Path.Combine(base, @\"a.png\")",
        "read(saveDir, 'a.png')",
        "folder.join('a.png')",
        "Path.home() / 'a.png'",
        "ROOT + '/' + mod + '/art/a.png'",
        "dir ..\n'a.png'",
        "name.endsWith('a.png')",
        "name === 'a.png'",
        "run('cd vendor && cat a.png')",
    ] {
        check("x.js", code, &[]);
    }
    for code in [
        "path.join(__dirname, 'a.png')",
        "join(os.path.dirname(__file__), 'a.png')",
        "PROJECT_ROOT / 'a.png'",
        "get_script().resource_path.get_base_dir().path_join('a.png')",
        "draw(x, y, 'a.png')",
        "icons.get(name, 'a.png')",
        "f([dir, 'a.png'])",
        "/* C++ */ 'a.png'",
        "cd = 2; f('a.png')",
        "text + '[img]a.png[/img]'",
    ] {
        check("x.js", code, &["a.png"]);
    }
    check(
        "x.lua",
        "f(love.filesystem.getSource() .. '/art/a.png', p == 'art/b.png')",
        &["art/a.png", "art/b.png"],
    );
    check("x.gd", "f(get_plugin_path() + 'art/a.png', get_plugin_path() + 'no.png')", &["art/a.png"]);
    let includes =
        scanned("x.c", b"#include <time.h>\n#include <sys/time.h>\n#include \"time.h\"\n#include <a.glsl>");
    assert_eq!(includes, [(50..56, "time.h".into()), (68..74, "a.glsl".into())]);
}

#[test]
fn a_path_after_a_change_of_folder_is_no_candidate() {
    let both = &["a.png", "art/b.png"];
    check("x.sh", "cd \"$(dirname \"$0\")\"\ncat a.png\ncd vendor\ncat no.png $ROOT/art/b.png", both);
    check("x.sh", "pushd vendor\ncat no.png\npopd\ncat a.png\n(cd x; cat no.png)\ncat art/b.png", both);
    check("x.sh", "cp a.png \"$CDN\"/art/no.png \"$ROOT\"/art/b.png", both);
    check("Makefile", "x: a.png\n\tcd vendor && cat no.png\n\tcat art/b.png", both);
    check("x.yaml", "a: a.png\nrun: |\n  cd vendor\n\n  cat no.png\nb: art/b.png", both);
}

#[test]
fn values_need_no_quotes_in_data() {
    let both = &["a.png", "b.png"];
    check("x.json", r#"{"a.png": ["art\/\ud83c\udff0.png"]}"#, &["a.png", "art/🏰.png"]);
    check("x.yaml", "# no.png\nicon: a.png # no.png\nit's:\n  - 'b.png'", both);
    check("x.ini", "; no.png\n[art]\nicon = a.png\nsky=\"art\\new.png\"", &["a.png", "art/new.png"]);
    check("x.csv", "1.5,a.png,\"x\"\"\n\";b.png", both);
    check("x.xml", "<!-- <a b='no.png'/> --><a b='a.png'>\n  r&amp;d.png\n</a>", &["a.png", "r&d.png"]);
    check("x.html", "<p>no.png<img src=/a.png><script>// 'no.png'\nf('b.png')</script>", both);
    check("x.css", "/* url(no.png) */ a { b: url(a.png), url( 'b.png' ) }", both);
    check("x.atlas", "a.png\nsize: 2,2\n", &["a.png"]);
}

#[test]
fn prose_and_records_have_no_strings() {
    check(
        "list.txt",
        "a.png\n# no.png\n2\tart/b.png\nThe sky is \"no.png\" for now.\nno.png is next",
        &["a.png", "art/b.png"],
    );
    for file_name in
        ["x.md", "README", "credits.txt", "Cargo.lock", "scenekeep-manifest.json", "x.lua.bak", "x.js.map"]
    {
        check(file_name, "\"a.png\"", &[]);
    }
    check("plan.json", r#"{"format": "scenekeep.export", "roots": ["a.png"]}"#, &[]);
    assert!(is_text(b"h\xF6he\x1b[0m\0") && !is_text(b"\x1bLuaT\0\x19\x93") && !is_text(b"a\0b\0\x01\0"));
}

#[test]
fn a_new_name_is_written_as_its_string_requires() {
    let names = ("art/a.png", "Ann's/r&d.png");
    for (file_name, before, after) in [
        (
            "x.lua",
            r#"f('art/a.png;art/a.png', "./art/a.png")"#,
            r#"f('Ann\'s/r&d.png;Ann\'s/r&d.png', "./Ann's/r&d.png")"#,
        ),
        (
            "x.cs",
            r#"F("\u00e9\nart\\a.png", @"art\a.png")"#,
            r#"F("\u00e9\nAnn's\\r&d.png", @"Ann's\r&d.png")"#,
        ),
        ("x.yaml", "icon: 'art/a.png'", "icon: 'Ann''s/r&d.png'"),
        ("x.xml", "<a b='art/a.png'>art/a.png</a>", "<a b='Ann&#39;s/r&amp;d.png'>Ann's/r&amp;d.png</a>"),
    ] {
        check_rewrite(file_name, before, names, after);
    }
    check_rewrite("x.css", "url(/a%20b.png)", ("a b.png", "é (1).png"), "url(/é%20%281%29.png)");
    check_rewrite("x.js", "import '../a.js'", ("../a.js", "a.js"), "import './a.js'");
    check_rewrite("x.js", "import './a.js'", ("a.js", "../a.js"), "import '../a.js'");
}

#[test]
fn a_long_line_of_anything_is_read_in_linear_time() {
    for piece in [
        "'\\", "\"a.b\",", "a.b ", "(/[", "[=", "<a b=", "%1", "res://", "x://,", "R\"", "url(", "&", " ",
        "#", "cd a;", "+'a.b'",
    ] {
        let text = piece.repeat(40_000 / piece.len());
        for file_name in ["x.js", "x.lua", "x.c", "x.rs", "x.html", "x.css", "x.yaml", "x.csv"] {
            let total: usize = scanned(file_name, text.as_bytes()).iter().map(|(_, name)| name.len()).sum();
            assert!(total <= 4 * text.len(), "{piece} in {file_name}");
        }
    }
}
