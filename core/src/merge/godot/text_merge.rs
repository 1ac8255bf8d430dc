//! From three files' bytes to the result's: by structure where that works, and by lines where it doesn't.

use rustc_hash::FxHashSet;

use super::deletions::Deletions;
use super::file::{File, Flaw};
use super::items::Items;
use super::markers::{marked_text, plain_text};
use super::node_paths::NodePaths;
use super::outcome::{Outcome, declare_resources};
use crate::godot::syntax::Dialect;
use crate::merge::conflict::{Conflict, FIT_TOGETHER, KEEP_ONE, MergedFile};
use crate::merge::lines::{LineMerge, keep_side, merge_lines, merge_lines_favoring, with_markers};
use crate::merge::versions::{Side, Versions};
use crate::path::{ProjectPath, has_suffix};
use crate::problem::{Code, Problem, has_errors};
use crate::text::{Encoding, decode, decode_strict};

/// Which of Godot's formats the files are in, if any. Git's temporary files have no suffix, so their content counts too.
pub(crate) fn dialect_of(path: &ProjectPath, files: [&[u8]; 2]) -> Option<Dialect> {
    let by_content = |file: &[u8]| {
        let text = decode(&file[..file.len().min(4096)]);
        let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with(';'))?;
        if first.starts_with("[gd_scene") || first.starts_with("[gd_resource") {
            return Some(Dialect::Resource);
        }
        first.starts_with("config_version").then_some(Dialect::Config)
    };
    let by_name = || match path.name() {
        "project.godot" => Some(Dialect::Config),
        name => (has_suffix(name, ".tscn") || has_suffix(name, ".tres")).then_some(Dialect::Resource),
    };
    files.into_iter().find_map(by_content).or_else(by_name)
}

/// How a file was saved, apart from what it says.
#[derive(Clone, Copy)]
struct Style {
    /// `None` if it is not Unicode. Each byte is then read as the character of that number, which loses nothing.
    encoding: Option<Encoding>,
    is_crlf: bool,
    lacks_last_line_end: bool,
}

impl Style {
    /// Returns the text with a line feed after each line.
    fn read(bytes: &[u8], is_unicode: bool) -> (String, Self) {
        let (mut text, encoding) = match decode_strict(bytes.to_vec()) {
            Ok((text, encoding)) if is_unicode => (text, Some(encoding)),
            _ => (bytes.iter().copied().map(char::from).collect(), None),
        };
        let is_crlf = text.contains('\n') && text.matches('\n').count() == text.matches("\r\n").count();
        if is_crlf {
            text = text.replace("\r\n", "\n");
        }
        let lacks_last_line_end = !text.is_empty() && !text.ends_with('\n');
        if lacks_last_line_end {
            text.push('\n');
        }
        (text, Self { encoding, is_crlf, lacks_last_line_end })
    }

    fn write(self, mut text: String, is_clean: bool) -> Vec<u8> {
        if self.lacks_last_line_end && is_clean {
            text.pop();
        }
        if self.is_crlf {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        match self.encoding {
            Some(encoding) => [encoding.bom(), &encoding.encode(&text)].concat(),
            None => text.chars().map(|character| character as u8).collect(),
        }
    }
}

/// A merged text, which has markers if there is an error.
struct Merged {
    text: String,
    conflicts: Vec<Conflict>,
    problems: Vec<Problem>,
    /// The text in which the favored side has won each conflict, if there is one and Godot would load it.
    settled: Option<String>,
}

pub(in crate::merge) fn merge(
    path: &ProjectPath,
    files: Versions<Vec<u8>>,
    dialect: Dialect,
    favored: Option<Side>,
) -> MergedFile {
    if let Some(side) = files.changed_side() {
        return MergedFile::clean(files.side(side).clone());
    }
    let is_unicode = files.as_ref().all().into_iter().all(|file| decode_strict(file.clone()).is_ok());
    let read = files.as_ref().map(|file| Style::read(file, is_unicode));
    let merge = TextMerge { path, dialect, favored, texts: read.as_ref().map(|(text, _)| &**text) };
    let Merged { text, conflicts, problems, settled } =
        merge.by_structure().unwrap_or_else(|cause| merge.by_lines(&cause));
    let (style, is_clean) = (read.ours.1, !has_errors(&problems));
    let merged = MergedFile { bytes: style.write(text, is_clean).into(), conflicts, problems };
    match favored.filter(|_| !is_clean) {
        Some(side) => merged.settled(side, settled.map(|text| style.write(text, true))),
        None => merged,
    }
}

struct TextMerge<'t> {
    path: &'t ProjectPath,
    dialect: Dialect,
    favored: Option<Side>,
    texts: Versions<&'t str>,
}

fn lossy(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).into()
}

impl TextMerge<'_> {
    /// `name` is what to call the text if it can't be read.
    fn parse<'f>(&self, name: &str, text: &'f str) -> Result<File<'f>, String> {
        File::parse(text, self.dialect)
            .map_err(|problem| format!("{name} can't be read: {}", problem.message))
    }

    fn error(&self, message: impl Into<String>, hint: &str) -> Problem {
        Problem::error(Code::Conflict, message, hint).in_file(self.path)
    }

    /// An error is the reason why it can't be done.
    fn by_structure(&self) -> Result<Merged, String> {
        let (ours, theirs) =
            (self.parse("our side", self.texts.ours)?, self.parse("their side", self.texts.theirs)?);
        let formats = [&ours, &theirs].map(|file| file.format().map(|format| format.clamp(2, 3)));
        if self.dialect == Dialect::Resource && (formats[0] != formats[1] || formats[0].is_none()) {
            return Err("the two sides are not scenes or resources of one major version of Godot".into());
        }
        let from = |base: &str| {
            self.merge(Versions { base: &self.parse("the base", base)?, ours: &ours, theirs: &theirs })
        };
        if File::parse(self.texts.base, self.dialect).is_ok() {
            return from(self.texts.base);
        }
        // In a criss-cross merge, git makes the base by merging the common ancestors, and leaves their conflicts in it.
        // Where the result depends on which side of those is taken, the two sides settled them differently.
        let [first, second] =
            [Side::Ours, Side::Theirs].map(|side| from(&lossy(keep_side(self.texts.base.as_bytes(), side))));
        let mut results = [first?, second?];
        if results[0].text != results[1].text {
            let our_lines = FxHashSet::from_iter(self.texts.ours.lines());
            results
                .sort_by_key(|result| result.text.lines().filter(|line| !our_lines.contains(line)).count());
            let [ours, theirs] = [(0, Side::Ours), (1, Side::Theirs)]
                .map(|(at, side)| keep_side(results[at].text.as_bytes(), side));
            if ours == theirs {
                return Err("the base has conflicts of its own".into());
            }
            results[0].text = lossy(with_markers(&ours, &theirs));
            let settled = self.favored.map(|side| lossy(if side == Side::Ours { ours } else { theirs }));
            results[0].settled = settled.filter(|text| self.flaw_in(text).is_none());
            results[0]
                .problems
                .push(self.error("the two sides settled an earlier conflict differently", KEEP_ONE));
        }
        let [result, _] = results;
        Ok(result)
    }

    fn merge(&self, files: Versions<&File<'_>>) -> Result<Merged, String> {
        let merged = self.merge_items(Items::new(files, false))?;
        // In Godot 3 a file that was renamed looks like another that took its place, which changes every node that uses it.
        // If only that conflicts and the lines don't, it is taken as a rename.
        if !merged.problems.is_empty()
            && files.base.format() == Some(2)
            && matches!(merge_lines(self.texts.map(str::as_bytes)), LineMerge::Clean(_))
            && let Ok(renamed) = self.merge_items(Items::new(files, true))
            && renamed.problems.is_empty()
        {
            return Ok(renamed);
        }
        Ok(merged)
    }

    fn merge_items(&self, items: Items<'_>) -> Result<Merged, String> {
        let paths = NodePaths::new(&items);
        let deletions = Deletions::new(&items, &paths);
        let outcome = |winner| {
            Outcome::new(&items, &paths, &deletions, winner)
                .ok_or("the two sides' moves don't make one tree of nodes")
        };
        let mut outcomes = vec![outcome(Side::Ours)?];
        let mut declared = declare_resources(&items, &mut outcomes);
        let mut blocks = vec![outcomes[0].blocks(&declared)];
        if !outcomes[0].disputes().is_empty() {
            outcomes = vec![outcome(Side::Ours)?, outcome(Side::Theirs)?];
            declared = declare_resources(&items, &mut outcomes);
            blocks = outcomes.iter_mut().map(|outcome| outcome.blocks(&declared)).collect();
        }
        let mut texts: Vec<_> = blocks.iter().map(|blocks| plain_text(blocks)).collect();
        texts.dedup();
        if let Some(flaw) = texts.iter().find_map(|text| self.flaw_in(text)) {
            return Err(format!("in a merge by structure, {flaw}"));
        }
        if texts.len() == 1 {
            return Ok(Merged {
                text: texts.remove(0),
                conflicts: Vec::new(),
                problems: Vec::new(),
                settled: None,
            });
        }
        let found = outcomes[0].disputes().conflicts(self.path).into_iter();
        let (conflicts, problems) =
            found.map(|(conflict, message)| (conflict, self.error(message, KEEP_ONE))).unzip();
        let settled = self.favored.map(|side| {
            let [winner, loser] = [side, side.other()].map(|side| usize::from(side == Side::Theirs));
            // What only the losing changes use goes with them.
            let (used, lost) = (outcomes[winner].used(), outcomes[loser].used());
            declared.retain(|item| used.contains(item) || !lost.contains(item));
            let text = plain_text(&outcomes[winner].blocks(&declared));
            if self.flaw_in(&text).is_none() { text } else { texts.swap_remove(winner) }
        });
        Ok(Merged { text: marked_text(&blocks[0], &blocks[1]), conflicts, problems, settled })
    }

    /// What would keep Godot from loading a result. A missing or repeated node that a side had already does not count.
    fn flaw_in(&self, text: &str) -> Option<String> {
        let flaws = match self.parse("the result", text) {
            Ok(file) if file.flaws.is_empty() => return None,
            Ok(file) => file.flaws,
            Err(cause) => return Some(cause),
        };
        let sides =
            [self.texts.ours, self.texts.theirs].into_iter().flat_map(|text| File::parse(text, self.dialect));
        let known: FxHashSet<_> = sides.flat_map(|file| file.flaws).collect();
        let flaw = flaws.into_iter().find(|flaw| matches!(flaw, Flaw::Fatal(_)) || !known.contains(flaw))?;
        let (Flaw::Fatal(message) | Flaw::Node(message)) = flaw;
        Some(message)
    }

    fn by_lines(&self, cause: &str) -> Merged {
        let message = format!("the file was merged by lines, because {cause}");
        let mut problems = vec![
            Problem::warning(Code::Malformed, message, "Check the project after the merge.")
                .in_file(self.path),
        ];
        let texts = self.texts.map(str::as_bytes);
        // A file that never could be read, such as a pointer of Git LFS, is merged as git would merge it.
        let is_plain_text = self.texts.all().iter().all(|text| File::parse(text, self.dialect).is_err());
        let text = match merge_lines(texts) {
            LineMerge::Conflicted(text) => {
                problems.push(self.error("both sides changed the same lines", KEEP_ONE));
                // The lines that did merge may use ids that neither side of a conflict declares.
                let loads = |side| self.flaw_in(&lossy(keep_side(&text, side))).is_none();
                let is_sound =
                    is_plain_text || texts.ours == texts.theirs || (loads(Side::Ours) && loads(Side::Theirs));
                lossy(if is_sound { text } else { with_markers(texts.ours, texts.theirs) })
            }
            LineMerge::Clean(text) => {
                let text = lossy(text);

                match self.flaw_in(&text).filter(|_| !is_plain_text && texts.ours != texts.theirs) {
                    Some(flaw) => {
                        problems.push(self.error(
                            format!("the two sides' lines don't make a valid file: {flaw}"),
                            FIT_TOGETHER,
                        ));
                        lossy(with_markers(texts.ours, texts.theirs))
                    }
                    None => text,
                }
            }
        };
        // A mix of Godot 3's lines and Godot 4's may parse, but is a scene for neither.
        let major = |text| Some(File::parse(text, self.dialect).ok()?.format()?.clamp(2, 3));
        let favored = self.favored.filter(|_| {
            major(self.texts.ours).zip(major(self.texts.theirs)).is_none_or(|(ours, theirs)| ours == theirs)
        });
        let settled = favored.map(|side| lossy(merge_lines_favoring(texts, side)));
        let settled = settled.filter(|text| is_plain_text || self.flaw_in(text).is_none());
        Merged { text, conflicts: Vec::new(), problems, settled }
    }
}
