//! What a file is, by its name and its first bytes.

use super::code::Grammar;
use crate::path::is_junk;
use crate::text::Encoding;

/// How many bytes tell text from binary.
pub(crate) const SNIFFED: usize = 8000;

/// Images, sounds, films and fonts name no files.
const MEDIA: &str = "png jpg jpeg webp gif bmp tga ktx ktx2 dds exr hdr tif tiff avif ico icns cur basis pvr astc psd xcf kra \
    ase aseprite wav ogg oga opus flac mp3 aif aiff m4a aac wma mid midi xm s3m mp4 m4v mov avi mkv webm ogv wmv ttf otf ttc \
    woff woff2 eot";
/// What tools write about files, which says nothing of whether the game needs them.
const RECORDS: &str = "lock lockb sum log bak corrupt tmp md5 sha1 sha256 patch diff tiled-session";
const RECORD_NAMES: &str = "scenekeep-manifest.json package-lock.json npm-shrinkwrap.json packages-lock.json \
    packages.lock.json pnpm-lock.yaml compile_commands.json md5sums sha256sums";
const PROSE: &str = "md markdown mdx rst adoc asciidoc org tex rtf po pot srt vtt nfo";
const PROSE_STEMS: &str =
    "readme license licence copying credits authors attribution changelog changes notice notes todo";

/// How a kind of file writes its strings.
#[derive(Clone, Copy, Debug)]
pub(super) enum Language {
    Code(Grammar),
    Xml,
    Html,
    /// XML if it starts so, JSON if it starts so, and else [`Grammar::Settings`].
    Unknown,
}

static LANGUAGES: [(Language, &str); 12] = [
    (
        Language::Code(Grammar::C),
        "c h cc cpp cxx hh hpp hxx inl m mm cs java kt kts scala groovy gradle swift go zig odin d dart hx nut wren as gml \
         php qml glsl vert frag geom comp tesc tese vs fs vsh fsh glslinc hlsl hlsli fx fxh cginc compute wgsl metal slang sc \
         gdshader gdshaderinc json jsonc json5 jsonl ndjson webmanifest ron",
    ),
    (Language::Code(Grammar::Rust), "rs"),
    (Language::Code(Grammar::JavaScript), "js mjs cjs jsx ts mts cts tsx"),
    (Language::Code(Grammar::Lua), "lua luau tl moon script gui_script render_script rockspec"),
    (Language::Code(Grammar::Python), "py pyw pyi rpy gd rb nim jl toml"),
    (Language::Code(Grammar::Css), "css scss less uss rcss"),
    (Language::Code(Grammar::Shell), "sh bash zsh mk cmake ninja"),
    (Language::Code(Grammar::Yaml), "yaml yml"),
    (Language::Code(Grammar::Csv), "csv tsv"),
    (Language::Code(Grammar::List), "txt text lst list m3u m3u8"),
    (Language::Xml, "xml svg xaml plist"),
    (Language::Html, "html htm xhtml vue svelte rml"),
];

/// Whether `word` is one of `words`, which spaces separate, in any case.
pub(crate) fn is_among(word: &str, words: &str) -> bool {
    words.as_bytes().split(|byte| *byte == b' ').any(|known| known.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether a file of this name is never looked into for the names of others.
pub(crate) fn is_skipped(file_name: &str) -> bool {
    let is_listed = |(stem, suffix): (&str, &str)| {
        let is_source_map = suffix == "map" && (stem.ends_with(".js") || stem.ends_with(".css"));
        is_among(suffix, MEDIA) || is_among(suffix, RECORDS) || is_source_map
    };
    file_name.rsplit_once('.').is_some_and(is_listed)
        || file_name.starts_with('.')
        || is_among(file_name, RECORD_NAMES)
        || is_junk(file_name)
}

impl Language {
    /// The language of a file of this name, unless it has no strings.
    pub fn of(file_name: &str) -> Option<&'static Self> {
        let (stem, suffix) = file_name.rsplit_once('.').unwrap_or((file_name, ""));
        let suffix = match suffix {
            _ if is_among(file_name, "makefile gnumakefile cmakelists.txt dockerfile justfile") => "sh",
            _ if is_among(file_name, "sconstruct scsub") => "py",
            "" => "txt",
            _ => suffix,
        };
        let is_prose = is_among(suffix, PROSE) || is_among(suffix, "txt") && is_among(stem, PROSE_STEMS);
        if is_prose || is_skipped(file_name) {
            return None;
        }
        let known = LANGUAGES.iter().find(|(_, suffixes)| is_among(suffix, suffixes));
        Some(known.map_or(&Language::Unknown, |(language, _)| language))
    }
}

/// Whether a file of this name is source code that other code may import.
pub(crate) fn is_script(file_name: &str) -> bool {
    use Grammar::{C, JavaScript, Lua, Python, Rust};
    matches!(Language::of(file_name), Some(Language::Code(C | JavaScript | Lua | Python | Rust)))
}

/// Whether it is a script or a shader, and not data that is written like one.
pub(crate) fn is_code(file_name: &str) -> bool {
    let is_data = |(_, suffix)| is_among(suffix, "json jsonc json5 jsonl ndjson webmanifest ron toml");
    is_script(file_name) && !file_name.rsplit_once('.').is_some_and(is_data)
}

/// Whether a file that starts with `head` is text, in UTF-8, UTF-16 or a code page.
pub(crate) fn is_text(head: &[u8]) -> bool {
    let (encoding, body) = Encoding::sniff(&head[..head.len().min(SNIFFED)]);
    let is_control =
        |unit: u16| (0..=6).contains(&unit) | (14..=25).contains(&unit) | (28..=31).contains(&unit);
    // With no early exit, this loop is vectorised.
    let has_control = |run: &[u8]| run.iter().fold(false, |found, byte| found | is_control((*byte).into()));
    let pairs = body.as_chunks::<2>().0;
    match encoding {
        Encoding::Utf16Le => !pairs.iter().any(|pair| is_control(u16::from_le_bytes(*pair))),
        Encoding::Utf16Be => !pairs.iter().any(|pair| is_control(u16::from_be_bytes(*pair))),
        // Some writers end their text with a zero.
        _ => !body.strip_suffix(&[0]).unwrap_or(body).chunks(256).any(has_control),
    }
}

/// Whether text that starts with `head` is an export's plan or manifest. Those have readers of their own.
pub(crate) fn is_plan_or_manifest(head: &[u8]) -> bool {
    let text = crate::text::decode(&head[..head.len().min(SNIFFED)]);
    let is_ours = |rest: &str| {
        let value = rest.trim_start_matches([' ', '\t', ':']);
        ["\"scenekeep.export\"", "\"scenekeep.manifest\"", "\"blitz3d.resource-"]
            .iter()
            .any(|format| value.starts_with(format))
    };
    text.trim_start().starts_with('{') && text.split("\"format\"").skip(1).any(is_ours)
}
