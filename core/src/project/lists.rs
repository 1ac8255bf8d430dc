//! The paths and globs that plans and the descriptor list. They start from the root, and some are keys.

use crate::graph::Places;
use crate::json::{Pointer, Tree, Value};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};
use crate::reference::{Glob, GlobSet, NameLocation, Pattern, Rewrite};

const IGNORE: &str = "/ignore/*";
const VALUES: [&str; 7] = [
    "/roots/*",
    "/files/*",
    IGNORE,
    "/dependencies/*/*",
    "/extensions/*/*",
    "/providers/*/path",
    "/providers/*/sidecars/*",
];
const KEYS: [&str; 2] = ["dependencies", "import"];

/// The strings in a plan or a descriptor that may be paths of what ships.
pub(super) fn listed_paths(tree: &Tree) -> Vec<Value<'_>> {
    let lists =
        VALUES.into_iter().filter(|list| *list != IGNORE).filter_map(|list| Pattern::parse(list).ok());
    lists.flat_map(|pattern| pattern.find(tree.root())).collect()
}

/// The name that one step of a glob stands for, unless it has a wildcard.
fn unescaped(step: &str) -> Option<String> {
    let (mut name, mut rest) = (String::new(), step);
    while let Some(at) = rest.find(['*', '?', '[', '{']) {
        let [b'[', escaped @ (b'*' | b'?' | b'[' | b']' | b'{' | b'}'), b']', ..] = rest.as_bytes()[at..]
        else {
            return None;
        };
        name += &rest[..at];
        name.push(escaped.into());
        rest = &rest[at + 3..];
    }
    Some(name + rest)
}

/// A line's new text, if it names something that moves. In a glob, that is the steps before the first wildcard.
fn moved(line: &str, places: Places<'_>, is_glob: impl Fn(&ProjectPath) -> bool) -> Option<String> {
    let slashed = line.replace('\\', "/");
    let old = ProjectPath::new(&slashed).ok()?;
    let end = if slashed.ends_with('/') { "/" } else { "" };
    let place = |old: &ProjectPath| Some(places(old)).filter(|new| new != old);
    if !is_glob(&old) {
        return Some(format!("{}{end}", place(&old)?));
    }
    let fixed: Vec<_> = old.steps().map_while(unescaped).collect();
    let new = place(&ProjectPath::new(&fixed.join("/")).ok()?)?;
    let steps = new.steps().map(globset::escape).chain(old.steps().skip(fixed.len()).map(Into::into));
    Some(steps.collect::<Vec<_>>().join("/") + end)
}

/// A plan or the descriptor, which goes from `path` to its place, with every listed path at its own.
pub(super) fn relisted(
    tree: &Tree,
    path: &ProjectPath,
    places: Places<'_>,
    moves: &[(ProjectPath, ProjectPath)],
) -> Result<Tree, Problem> {
    // A file may really be called `[old].png`, so a line that may be a path is a glob only if nothing has its name.
    let is_glob = |line: &ProjectPath| {
        Glob::is_pattern(line.as_str()) && !moves.iter().any(|(file, _)| file.below(line).is_some())
    };
    let mut lines = Vec::new();
    for list in VALUES {
        let values = Pattern::parse(list).into_iter().flat_map(|pattern| pattern.find(tree.root()));
        let is_glob = |line: &ProjectPath| list == IGNORE || is_glob(line);
        lines.extend(values.filter_map(|line| Some((line, moved(&line.as_str()?, places, is_glob)?))));
    }
    let folder = places(path).folder();
    if let Some(root) =
        tree.root().field("projectRoot").filter(|_| folder.steps().count() != path.folder().steps().count())
    {
        lines.push((
            root,
            if folder.is_root() { ".".into() } else { ProjectPath::root().relative_to(&folder) },
        ));
    }
    let (values, texts): (Vec<_>, Vec<_>) = lines.into_iter().unzip();
    let locations = tree.places(&values).into_iter().map(|place| NameLocation::Pointer(place.pointer));
    let mut new = Rewrite(locations.zip(texts).collect()).apply(tree)?;
    for map in KEYS {
        for (key, _) in tree.root().field(map).into_iter().flat_map(Value::members) {
            if let Some(name) = moved(&key, places, |key| map == "import" || is_glob(key)) {
                new = new.with_key(&Pointer::from_iter([map, &key]), &name)?;
            }
        }
    }
    Ok(new)
}

/// Returns a function that lists the lines of a plan which take in a file: by its path, its folder or a glob.
pub(crate) fn plan_lines(plan: &Tree) -> impl Fn(&ProjectPath) -> Vec<String> + use<> {
    let values =
        ["roots", "files"].into_iter().filter_map(|key| plan.root().field(key)).flat_map(Value::items);
    let (mut globs, mut lines) = (GlobSet::default(), Vec::new());
    for text in values.filter_map(Value::as_str) {
        let path = ProjectPath::new(&text.replace('\\', "/")).ok();
        let as_path = path.iter().flat_map(|path| [Glob::exact(path), Glob::below(path)]);
        for glob in as_path.chain(Glob::is_pattern(&text).then(|| Glob::parse(&text))).flatten() {
            globs.push(glob);
            lines.push(text.to_string());
        }
    }
    move |file| globs.selecting(file).map(|number| lines[number].clone()).collect()
}

/// Warns of each file that a plan ships by a glob or a folder, and that no line of the `new` plan takes at its new place.
pub(super) fn dropped(old: &Tree, new: &Tree, moves: &[(ProjectPath, ProjectPath)]) -> Vec<Problem> {
    let (old, new) = (plan_lines(old), plan_lines(new));
    let warnings = moves.iter().filter(|(_, to)| new(to).is_empty()).filter_map(|(from, to)| {
        let message = format!("`{}` took in `{from}`, and does not take in `{to}`", old(from).first()?);
        Some(Problem::warning(
            Code::NotCarried,
            message,
            "If nothing that ships names the file, list it in the plan.",
        ))
    });
    warnings.collect()
}
