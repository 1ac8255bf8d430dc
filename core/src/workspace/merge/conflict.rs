use crate::json::{Json, Pointer};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};

/// One side of a merge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The side that is merged into: the workspace, or the branch that is checked out.
    Ours,
    /// The other side: the disk, or the other branch.
    Theirs,
}

impl Side {
    pub(crate) fn other(self) -> Self {
        if self == Self::Ours { Self::Theirs } else { Self::Ours }
    }
}

/// One value that two sides changed in different ways. A value that is `None` is absent on that side.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Conflict {
    /// The file.
    pub path: ProjectPath,
    /// The value's place in the merged document, or its list's if it is a whole item.
    pub pointer: Pointer,
    /// The id of the entity, or other item of a list, that holds the value.
    pub entity: Option<String>,
    /// The value's place in that entity, or else in the document.
    pub field: Pointer,
    /// What it was.
    pub base: Option<Json>,
    /// Our value. If the two sides put a list in different orders, it is our order of ids.
    pub ours: Option<Json>,
    /// Their value.
    pub theirs: Option<Json>,
    pub(super) extent: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Extent {
    Value,
    Order,
    /// A whole file, which each side has or has deleted.
    File([bool; 2]),
}

fn shown(value: &Option<Json>) -> String {
    let Some(text) = value.as_ref().map(|it| it.value().compact()) else { return "removed it".into() };
    format!(
        "has {}",
        text.char_indices().nth(60).map_or(text.clone(), |(cut, _)| format!("{}…", &text[..cut]))
    )
}

impl Conflict {
    pub(super) fn of_file(path: &ProjectPath, ours: bool, theirs: bool) -> Self {
        let (pointer, entity, field, base) = Default::default();
        let extent = Extent::File([ours, theirs]);
        Self { path: path.clone(), pointer, entity, field, base, ours: None, theirs: None, extent }
    }

    /// What both changed, in words.
    pub(crate) fn subject(&self) -> String {
        let order = if self.extent == Extent::Order { "the order of " } else { "" };
        match (&self.entity, self.field.steps().is_empty()) {
            (Some(entity), true) => format!("the entity `{entity}`"),
            (Some(entity), false) => format!("{order}`{}` of the entity `{entity}`", self.field),
            (None, true) => format!("{order}the file"),
            (None, false) => format!("{order}`{}`", self.field),
        }
    }

    /// The conflict as an error, given what to call our side and theirs.
    pub(crate) fn problem(&self, [us, them]: [&str; 2], hint: &str) -> Problem {
        let [ours, theirs] = match self.extent {
            Extent::File(has) => has.map(|has| if has { "has new content" } else { "deleted it" }.into()),
            _ => [shown(&self.ours), shown(&self.theirs)],
        };
        let message = format!("both sides changed {}: {us} {ours}, and {them} {theirs}", self.subject());
        Problem::error(Code::Conflict, message, hint).in_file(&self.path).at(&self.pointer)
    }
}
