use std::io::Write;

use super::search::{ThirdParty, named_by_code};
use super::{affected_by_move, ignored_by_git, in_binaries, possibly_used, project_files};
use crate::graph::Graph;
use crate::graph::tests::open;
use crate::job::{Io, MemoryHost, Step};
use crate::path::ProjectPath;
use crate::problem::Problem;

const MEDIA: [&str; 6] = [
    "art/cut stone.png",
    "art/stone.png",
    "old/stone.png",
    "sounds/door.wav",
    "sounds/step_1.wav",
    "scripts/door.lua",
];

/// Runs `job` on the graph of the first of `files`, in a project that also has [`MEDIA`].
fn run<T: Send + 'static, F: Future<Output = Result<T, Problem>> + Send>(
    files: &[(&str, &[u8])],
    job: impl FnOnce(Io, Graph) -> F + Send + 'static,
) -> T {
    let all = files.iter().copied().chain(MEDIA.map(|name| (name, &b""[..])));
    let at = |name: &str| if name.starts_with('/') { name.into() } else { format!("/p/{name}") };
    let mut host = MemoryHost::from_iter(all.map(|(name, bytes)| (at(name), bytes.to_vec())));
    let graph = open(&mut host, files[0].0);
    Step::start(async move |io| job(io, graph).await).run(&mut host).unwrap()
}

/// Compares those of [`MEDIA`] that a file may name.
#[track_caller]
fn check(name: &str, content: impl AsRef<[u8]>, expected: &[&str]) {
    let candidates = MEDIA.map(|name| ProjectPath::new(name).unwrap());
    let used =
        run(
            &[(name, content.as_ref())],
            |io, graph| async move { possibly_used(&io, &graph, &candidates).await },
        );
    let start = content.as_ref().escape_ascii().take(80).map(char::from);
    assert_eq!(
        Vec::from_iter(used.iter().map(ProjectPath::as_str)),
        expected,
        "{}",
        String::from_iter(start)
    );
}

#[track_caller]
fn check_move(files: &[(&str, &[u8])], (from, to): (&str, &str), expected: &[&str]) {
    let [from, to] = [from, to].map(|path| ProjectPath::new(path).unwrap());
    let places =
        move |path: &ProjectPath| path.below(&from).map_or(path.clone(), |rest| to.join(rest).unwrap());
    let found = run(files, |io, graph| async move { affected_by_move(&io, &graph, &places).await });
    let found = found.iter().map(|found| {
        format!("{}:{} {}", found.file, found.position.map_or(0, |position| position.line), found.excerpt)
    });
    assert_eq!(Vec::from_iter(found), expected);
}

#[test]
fn prose_and_comments_name_the_files_that_fit_best() {
    check(
        "notes.md",
        "See ![it](art/cut%20stone.png) and `old\\Stone.png`.",
        &["art/cut stone.png", "old/stone.png"],
    );
    check("a.lua", "-- was stone.png.", &["art/stone.png", "old/stone.png"]);
    check("art/notes.md", "stone.png", &["art/stone.png"]);
    check("notes.md", "cobblestone.png stone.png2 https://example.com/stone.png and all of \"sounds/\"", &[]);
}

#[test]
fn code_may_build_on_a_folder_a_pattern_or_a_module() {
    let sounds = &["sounds/door.wav", "sounds/step_1.wav"];
    for code in [
        "f('sounds/' .. name)",
        "f(('%s/sounds/%s.wav'):format(a, b))",
        "dir = 'sounds'",
        "f('sounds' .. '/')",
    ] {
        check("a.lua", code, sounds);
    }
    for code in ["f('sounds/step_' .. n)", "f('step_%02d.wav')", "f('sounds/step')", "f('sounds/step_1')"] {
        check("a.lua", code, &["sounds/step_1.wav"]);
    }
    for (name, code) in [
        ("a.lua", "require 'scripts.door'"),
        ("a.lua", "require 'door'"),
        ("a.py", "from scripts import door"),
    ] {
        check(name, code, &["scripts/door.lua"]);
    }
    check("a.lua", "f('sounds', 'door', '/', './', '%s.png', 'sounds/%s.ogg') -- 'art/'", &[]);
}

/// Compares each line of the first file whose code may name the others, when only what it mentions ships.
#[track_caller]
fn check_code((name, code): (&str, &str), others: &[&str], expected: &[&str]) {
    let files = others.iter().map(|name| (*name, &b""[..]));
    let files = Vec::from_iter([(name, code.as_bytes())].into_iter().chain(files));
    let script = [ProjectPath::new(name).unwrap()];
    let lines = run(&files, |io, graph| async move {
        named_by_code(&io, &graph, &script, &|path| graph.node(path).is_some()).await
    });
    let lines = lines.iter().map(|line| {
        let targets = Vec::from_iter(line.targets.iter().map(ProjectPath::as_str));
        format!("{} {}", line.position.line, targets.join(" "))
    });
    assert_eq!(Vec::from_iter(lines), expected, "{code}");
}

#[test]
fn an_export_learns_all_that_code_may_name() {
    let code = "require 'scripts.door' -- old/stone.png\nf('art/stone.png')\nf('sounds/' .. x, 'art/' .. x)";
    let expected = ["1 scripts/door.lua", "3 art/cut stone.png sounds/door.wav sounds/step_1.wav"];
    check_code(("a.lua", code), &[], &expected);
    check_code(("a.json", r#"["sounds/"]"#), &[], &[]);
    check_code(("a.lua", "f('user://door.wav')"), &[], &[]);
    check_code(("a.js", "join(mod, 'a.ini')"), &["a.ini", "mods/x/a.ini"], &["1 a.ini mods/x/a.ini"]);
}

#[test]
fn code_may_add_to_a_stem_or_add_an_ending() {
    for build in ["f(d .. '/' .. n .. '.wav')", "f(('%s/%s.wav'):format(d, n))"] {
        check_code(("a.lua", &format!("{build}\ng('door', 'stone', 'Step_1')")), &[], &["2 sounds/door.wav"]);
    }
    check_code(("a.lua", "f(n:find('.wav'), '*.wav', 'door')"), &[], &[]);
    let others = &["x/a_data.ini", "x/a.ini"];
    for code in ["f(name + '_data.ini')", "f(`${name}_data.ini`)", "f('%s/%s_data.ini')"] {
        check_code(("a.js", code), others, &["1 x/a_data.ini"]);
    }
    check_code(("a.js", "f('_data.ini', name + '.ini')"), others, &[]);
}

#[test]
fn a_source_file_may_be_used_under_another_name() {
    check_code(
        ("a.ts", "import './b.js'\nimport './x/c.mjs'"),
        &["b.ts", "x/b.ts", "x/c.mts"],
        &["1 b.ts", "2 x/c.mts"],
    );
    let others = &["x/Boss.cs", "Boss.java", "Old.cs"];
    check_code(("Game.cs", "/* Old */ old = new Boss();\nBoss b; // Old"), others, &["1 x/Boss.cs"]);
    check_code(("a.c", "#include \"b.h\""), &["b.h", "b.c"], &["1 b.c"]);
    check_code(("a.lua", "door = 1"), &[], &[]);
}

#[test]
fn a_move_lists_the_mentions_in_third_party_code_and_spares_them() {
    for (holder, other, is_spared) in [
        ("vendor/x/a.js", "vendor/.git/HEAD", true),
        ("vendor/a.js", "vendor/.git", true),
        ("lua_modules/x/a.js", "a.txt", true),
        ("vendor/a.js", ".git/HEAD", false),
    ] {
        let files: &[(&str, &[u8])] = &[(holder, b"f('art/stone.png')"), (other, b"")];
        let line = format!("{holder}:1 f('art/stone.png')");
        check_move(files, ("art", "maps"), &[&*line][..usize::from(is_spared)]);
        let path = ProjectPath::new(holder).unwrap();
        let rewrite = run(files, |io, graph| async move {
            let third_party = ThirdParty::find(&io, &graph).await;
            Ok(third_party.sparing(&graph, &path, graph.renaming(&path, |_, _, _| Some("b.png".into()))))
        });
        assert_eq!(rewrite.is_empty(), is_spared, "{holder} with {other}");
    }
}

#[test]
fn a_binary_is_searched_in_each_encoding_and_inside_its_compression() {
    let wide = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let file = [
        b"\0\x01IMstone.png\0stone.png\0//art/stone.png\0cobbledoor.wav\x03",
        &wide("sounds\\step_1.wav")[..],
    ]
    .concat();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&file).unwrap();
    for bytes in [gzip.finish().unwrap(), zstd::bulk::compress(&file, 1).unwrap(), file] {
        check("a.blend", bytes, &["art/stone.png", "sounds/step_1.wav"]);
    }
}

#[test]
fn a_name_is_found_across_the_pieces_of_a_large_file() {
    for before in (32 << 10) - 16..(32 << 10) + 2 {
        check("a.dat", [&vec![0; before][..], b"old/stone.png", &[0; 3000]].concat(), &["old/stone.png"]);
    }
    let text = "0123456789abcde\n".repeat((8 << 16) - 1) + "just see old/stone.png\n";
    check_move(&[("a.md", text.as_bytes())], ("old", "new"), &["a.md:524288 just see old/stone.png"]);
}

#[test]
fn a_move_lists_what_it_may_break_and_does_not_rewrite() {
    let script =
        b"f('art/stone.png')\nf('art/stone.png') -- art/stone.png\nf('art/' .. x)\nf('old/stone.png')";
    let files: &[(&str, &[u8])] =
        &[("a.lua", script), ("art/a.blend", b"\0//stone.png\0"), ("art/a.md", b"![](stone.png)")];
    let in_script = ["a.lua:2 f('art/stone.png') -- art/stone.png", "a.lua:3 f('art/' .. x)"];
    check_move(files, ("art", "maps"), &in_script);
    let beside = ["art/a.blend:0 //stone.png", "art/a.md:1 ![](stone.png)"];
    check_move(files, ("art/stone.png", "art/rock.png"), &[in_script, beside].concat());
    check_move(&files[1..], ("art/a.blend", "a.blend"), &beside[..1]);
}

#[test]
fn a_move_does_not_list_what_stays_true() {
    let files: &[(&str, &[u8])] =
        &[("a.lua", b"-- door.wav\nf('step_' .. n, 'Sounds/Door')\nf(dir .. 'door.wav')")];
    check_move(files, ("sounds", "audio"), &["a.lua:3 f(dir .. 'door.wav')"]);
    check_move(
        files,
        ("sounds/door.wav", "sounds/gate.wav"),
        &["a.lua:1 -- door.wav", "a.lua:3 f(dir .. 'door.wav')"],
    );
}

#[test]
fn a_move_does_not_list_a_folder_that_a_provider_reports() {
    let project = br#"{"folders": ["art/tiles"], "extensionsPath": "extensions"}"#;
    check_move(&[("a.tiled-project", project), ("art/tiles/a.png", b"")], ("art", "maps"), &[]);
}

#[test]
fn a_move_lists_the_lines_of_git_and_ci_but_of_no_other_hidden_file_or_archive() {
    let line = b"art/stone.png x";
    let files: &[(&str, &[u8])] = &[
        ("a.zip", b"PK\x03\x04\0art/stone.png"),
        (".gitattributes", line),
        (".github/ci.yml", line),
        (".env", line),
    ];
    check_move(
        files,
        ("art", "maps"),
        &[".gitattributes:1 art/stone.png x", ".github/ci.yml:1 art/stone.png x"],
    );
}

#[test]
fn only_unknown_binaries_are_searched_for_an_export() {
    let files: &[(&str, &[u8])] =
        &[("a.luac", b"\x1bLua\0Xsounds/door.wav"), ("a.png", b"\0door.wav"), ("a.md", b"door.wav")];
    let paths = Vec::from_iter(files.iter().map(|(name, _)| ProjectPath::new(name).unwrap()));
    let found = run(files, |io, graph| async move { in_binaries(&io, &graph, &paths, &|_| false).await });
    assert_eq!(
        Vec::from_iter(found.iter().map(|found| (found.file.as_str(), found.target.as_str()))),
        [("a.luac", "sounds/door.wav")]
    );
}

#[test]
fn only_what_is_left_out_is_sought_in_binaries() {
    let files: &[(&str, &[u8])] = &[
        ("a.luac", b"\x1bLua\0\0sounds/door.wav\0\0back door.wav\0\0art/stone.png\0\0wall.e\xCC\x81"),
        ("wall.é", b""),
        ("back door.wav", b""),
    ];
    let left_out = |name: &'static str| {
        let found = run(files, move |io, graph| async move {
            in_binaries(&io, &graph, &[ProjectPath::new("a.luac").unwrap()], &|file| file.name() != name)
                .await
        });
        Vec::from_iter(found.into_iter().map(|found| found.excerpt))
    };
    assert_eq!(left_out("door.wav"), ["sounds/door.wav"]);
    assert_eq!(left_out("back door.wav"), ["back door.wav"]);
    assert_eq!(left_out("stone.png"), ["art/stone.png"]);
    assert_eq!(left_out("wall.é"), ["wall.e\u{301}"]);
    assert_eq!(left_out("nothing"), [""; 0]);
}

#[test]
fn what_git_ignores_is_not_the_projects() {
    let own = |outer: &'static [u8]| {
        let files: &[(&str, &[u8])] = &[
            ("a.txt", b""),
            ("/.git/info/exclude", b"door.*\n"),
            ("/.gitignore", outer),
            (".gitignore", b"\xEF\xBB\xBF*.png \r\n# a.txt\r\n/scripts\r\na.txt/\r\n"),
            ("art/.gitignore", b"!stone.*"),
            ("out/scenekeep-manifest.json", b""),
        ];
        let files =
            run(files, |io, graph| async move { project_files(&io, &graph.root, &mut graph.finder()).await });
        Vec::from_iter(files.iter().map(ProjectPath::to_string))
    };
    assert_eq!(own(b"p/sounds/step*"), ["a.txt", "art/stone.png"]);
    assert_eq!(own(b"*"), ["a.txt", "art/stone.png", "sounds/door.wav", "sounds/step_1.wav"]);
}

#[test]
fn a_file_that_does_not_exist_may_be_ignored_too() {
    let files: &[(&str, &[u8])] =
        &[("a.txt", b""), (".gitignore", b"lib/\n!lib/a.so"), ("art/.gitignore", b"*.so")];
    let paths = ["lib/a.so", "art/new/a.so", "old/a.so", "lib"].map(|path| ProjectPath::new(path).unwrap());
    let ignored = run(files, |io, graph| async move {
        Ok(ignored_by_git(&io, &graph.root, &mut graph.finder(), &paths).await)
    });
    assert_eq!(ignored, [true, true, false, false]);
}
