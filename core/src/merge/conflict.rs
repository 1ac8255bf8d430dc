//! What comes of a merge, and how a value that both sides changed is worded.

use bytes::Bytes;

use super::excerpts::{excerpt, excerpts};
use super::versions::Side;
use crate::json::{Json, Pointer};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Severity};

pub(super) const KEEP_ONE: &str = "Keep one of the two between the markers, then `git add` the file.";
pub(super) const FIT_TOGETHER: &str =
    "Resolve the markers so that this error is gone too, then `git add` the file.";

/// What came of merging one document.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MergedFile {
    /// The result, in our layout and encoding. If there is an error, it has both sides between conflict markers.
    pub bytes: Bytes,
    /// The values that both sides changed. Lines that conflict are not among them.
    pub conflicts: Vec<Conflict>,
    /// An error for each conflict, and for each error that only the two sides' changes together make. The merge is
    /// clean if there is no error.
    pub problems: Vec<Problem>,
}

impl MergedFile {
    pub(super) fn clean(bytes: impl Into<Bytes>) -> Self {
        Self { bytes: bytes.into(), conflicts: Vec::new(), problems: Vec::new() }
    }

    /// The same merge once its conflicts are settled for `side`, which gives `bytes`. With none, they could not be.
    pub(super) fn settled(mut self, side: Side, bytes: Option<Vec<u8>>) -> Self {
        let name = if side == Side::Ours { "our" } else { "their" };
        for error in self.problems.iter_mut().filter(|problem| problem.is_error()) {
            if bytes.is_some() {
                (error.severity, error.hint) = (Severity::Note, format!("It was settled for {name} side."));
            } else {
                error.hint = format!(
                    "Taking {name} side of each conflict would not make a valid file. {}",
                    error.hint
                );
            }
        }
        Self { bytes: bytes.map_or(self.bytes, Into::into), ..self }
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
    /// The id of the entity, or other item of a list, that holds the value. In Godot's files it names the node, resource or
    /// section, and each value is its text in a string.
    pub entity: Option<String>,
    /// The value's place in that entity, or else in the document.
    pub field: Pointer,
    /// What it was.
    pub base: Option<Json>,
    /// Our value. If the two sides put a list in different orders, it is our order of ids. If they changed
    /// the same items of a list with no key, it is our version of those items.
    pub ours: Option<Json>,
    /// Their value.
    pub theirs: Option<Json>,
    pub(super) extent: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Extent {
    Value,
    Order,
    /// A list with no key, in which both sides changed the same items.
    Items,
    /// An id that each side gave to a different item.
    Id,
    /// A whole file, which each side has or has deleted.
    File([bool; 2]),
}

/// What each side did to a value, in words. Long values are shown where they differ.
pub(super) fn describe(values: [Option<&str>; 2]) -> [String; 2] {
    const WIDTH: usize = 60;
    let shown = match values {
        [Some(ours), Some(theirs)] => excerpts([ours, theirs], WIDTH).map(Some),
        _ => values.map(|value| Some(excerpt(value?, WIDTH))),
    };
    shown.map(|text| text.map_or("removed it".into(), |text| format!("has {}", text.replace('\n', " "))))
}

impl Conflict {
    pub(super) fn of_file(path: &ProjectPath, ours: bool, theirs: bool) -> Self {
        let (pointer, entity, field, base) = Default::default();
        let extent = Extent::File([ours, theirs]);
        Self { path: path.clone(), pointer, entity, field, base, ours: None, theirs: None, extent }
    }

    /// `id`, which is at `pointer`, was given to one item by us and to another by them.
    pub(super) fn of_id(path: &ProjectPath, pointer: Pointer, id: Json) -> Self {
        let (field, ours, theirs) = (pointer.clone(), Some(id.clone()), Some(id));
        Self {
            path: path.clone(),
            pointer,
            entity: None,
            field,
            base: None,
            ours,
            theirs,
            extent: Extent::Id,
        }
    }

    /// Whether it may come only from how items were matched, as when one side renamed what the other edited.
    pub(super) fn depends_on_matching(&self) -> bool {
        match self.extent {
            Extent::Order | Extent::Items => true,
            Extent::Value => self.ours.is_none() || self.theirs.is_none(),
            Extent::Id | Extent::File(_) => false,
        }
    }

    /// What both changed, in words.
    pub(crate) fn subject(&self) -> String {
        let order = match self.extent {
            Extent::Order => "the order of ",
            Extent::Items => "the same items of ",
            _ => "",
        };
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
            Extent::Id => {
                let id = self.ours.as_ref().map(|id| id.value().compact()).unwrap_or_default();
                let key = self.field.steps().last().map_or("id", |key| key);
                let message = format!(
                    "{us} and {them} each have a different item whose `{key}` is {id}, and only one can"
                );
                return Problem::error(Code::Conflict, message, hint).in_file(&self.path).at(&self.pointer);
            }
            Extent::File(has) => has.map(|has| if has { "has new content" } else { "deleted it" }.into()),
            _ => {
                let texts = [&self.ours, &self.theirs].map(|json| Some(json.as_ref()?.value().compact()));
                describe(texts.each_ref().map(Option::as_deref))
            }
        };
        let message = format!("both sides changed {}: {us} {ours}, and {them} {theirs}", self.subject());
        Problem::error(Code::Conflict, message, hint).in_file(&self.path).at(&self.pointer)
    }
}
