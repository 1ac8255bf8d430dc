use std::collections::BTreeSet;

use crate::gltf::extensions::Opaque;
use crate::gltf::{Document, List};
use crate::problem::{Code, Problem, first_of, nearest};

/// How many clips an error lists.
const LISTED: usize = 100;

/// Removes every clip that is not in `names`. It fails, and changes nothing, if a name is no clip's. It warns of
/// clips that must stay for an extension's sake.
///
/// From a model's second placement on, a level names its clips as in `Walk (guard-2)`. So `Walk` keeps that one too, if
/// `is_entity("guard-2")`. A clip with no name is `animation-N`, as it is in a world that is read from the file.
pub(crate) fn keep_clips(
    document: &mut Document,
    names: &[String],
    is_entity: impl Fn(&str) -> bool,
) -> Result<Vec<Problem>, Problem> {
    let clips: Vec<_> = (document.items(List::Animations).enumerate())
        .map(|(index, clip)| clip.text("name").map_or_else(|| format!("animation-{index}"), String::from))
        .collect();
    let all: BTreeSet<_> = clips.iter().map(String::as_str).collect();
    let names_in_model: Vec<_> = clips
        .iter()
        .map(|clip| {
            let open = clip.strip_suffix(')').unwrap_or_default();
            let mut splits = open.match_indices(" (").map(|(at, _)| (&open[..at], &open[at + 2..]));
            splits.find(|(name, id)| all.contains(name) && is_entity(id)).map_or(&**clip, |(name, _)| name)
        })
        .collect();
    let names: BTreeSet<_> = names.iter().map(String::as_str).collect();
    if let Some(unknown) = names.difference(&all).next() {
        return Err(no_such_clip(unknown, &names_in_model.into_iter().collect()));
    }
    let is_kept = |index: usize| names.contains(&*clips[index]) || names.contains(names_in_model[index]);
    let pinned = Opaque::of(document).pinned(List::Animations);
    document.retain(List::Animations, |index| index < pinned || is_kept(index));
    let unwanted: Vec<_> = (0..pinned).filter(|index| !is_kept(*index)).map(|index| &clips[index]).collect();
    let warning = first_of(&unwanted).map(|clips| {
        let message =
            format!("the clip {clips} can't be removed, because an extension may name clips by number");
        Problem::warning(Code::Unsupported, message, "Export the model with only the clips that it needs.")
    });
    Ok(warning.into_iter().collect())
}

fn no_such_clip(name: &str, clips: &BTreeSet<&str>) -> Problem {
    let listed = Vec::from_iter(clips.iter().take(LISTED).map(|clip| format!("`{clip}`"))).join(", ");
    let message = match clips.len() {
        0 => format!("there is no clip `{name}`, nor any other"),
        1..=LISTED => format!("there is no clip `{name}`; the clips are {listed}"),
        count => format!("there is no clip `{name}`; the clips are {listed} and {} more", count - LISTED),
    };
    let hint = match nearest(name, clips.iter().copied()) {
        Some(near) => format!("Did you mean `{near}`?"),
        None => "Remove it from the clips to keep.".into(),
    };
    Problem::error(Code::Malformed, message, hint)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the names that are left, or the problem.
    fn check(names: &[&str]) -> String {
        let json = r#"{"animations": [{"name": "Walk"}, {"name": "Walk (fast)"}, {}, {"name": "Walk (guard (2))"},
            {"name": "Walk (fast) (guard (2))"}]}"#;
        let mut document = Document::parse(json, &[]);
        let names = Vec::from_iter(names.iter().copied().map(String::from));
        if let Err(problem) = keep_clips(&mut document, &names, |id| id == "guard (2)") {
            return format!("{}. {}", problem.message, problem.hint);
        }
        Vec::from_iter(document.items(List::Animations).map(|clip| clip.text("name").unwrap_or("-".into())))
            .join(", ")
    }

    #[test]
    fn a_name_keeps_the_clip_of_every_placement_and_no_other() {
        assert_eq!(check(&["Walk"]), "Walk, Walk (guard (2))");
        assert_eq!(check(&["Walk (fast)", "animation-2"]), "Walk (fast), -, Walk (fast) (guard (2))");
        assert_eq!(check(&["Walk (guard (2))"]), "Walk (guard (2))");
        assert_eq!(check(&[]), "");
    }

    #[test]
    fn an_unknown_name_lists_the_clips() {
        assert_eq!(
            check(&["Walk", "walk"]),
            "there is no clip `walk`; the clips are `Walk`, `Walk (fast)`, `animation-2`. Did you mean `Walk`?"
        );
    }
}
