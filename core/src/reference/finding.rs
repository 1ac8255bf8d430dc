use std::collections::{BTreeMap, BTreeSet};

use super::{Reference, ResourceId, Uid};
use crate::problem::Problem;

/// The aliases that lead from a file's own document down to an embedded one. It is empty for the file's own.
pub(crate) type Scope = Vec<String>;

/// One thing that a scan met.
///
/// A finding does not say where it was met. So the findings of a file are the sum of those of its entities, and
/// an edit to one entity updates them without a look at the others.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Finding {
    Reference(Reference),
    /// A document, with its `format` if it has one.
    Definition {
        scope: Scope,
        format: String,
    },
    Id {
        scope: Scope,
        id: ResourceId,
    },
    /// An external entry of `resources`. Its scope ends in its alias.
    External {
        scope: Scope,
        name: String,
        id: Option<ResourceId>,
    },
    /// The use of an alias, which ends the scope. `nests` if the target becomes part of the user, so that a loop
    /// would never end.
    Alias {
        scope: Scope,
        format: Option<&'static str>,
        nests: bool,
    },
    /// An override of `entity` in the prefab whose alias ends the scope.
    Override {
        scope: Scope,
        entity: String,
    },
    /// A use of the item at `index` of a model's `nodes` or `meshes`. `asset` names the model.
    ModelPart {
        asset: String,
        list: &'static str,
        index: u64,
    },
    /// How many items this model has in one of those lists.
    ModelParts {
        list: &'static str,
        count: u64,
    },
    EngineShader(String),
    /// An extension that a provider covers.
    Extension(String),
    /// The uid of this Godot file, or in a `.import` or `.uid` file that of the file beside it. Its place is where it is written.
    Uid(Uid),
    /// Where a uid is written beside the path `name`, which is a reference of its own.
    UidBeside {
        name: String,
        uid: Uid,
    },
    /// A name that any script may use for this file, as GDScript's `class_name` declares.
    GlobalName(String),
    /// The identifiers in this file's code that may be [global names](Self::GlobalName).
    Identifiers(BTreeSet<String>),
    /// What a `.import` file says of the file beside it, if that is out of the ordinary.
    Import(ImportMode),
    /// Something is wrong with the content.
    Problem(Problem),
    /// A problem that stops an export but not editing.
    ShippingProblem(Problem),
}

/// How Godot treats a file that it does not simply import.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ImportMode {
    /// It ships as it is.
    Keep,
    /// Godot 3 keeps the model's materials, meshes or animations in files beside it, which it finds by name and people edit.
    StoresResources,
    /// It is an image that Godot extracted from a model beside it.
    Extracted,
}

impl Finding {
    pub fn reference(&self) -> Option<&Reference> {
        if let Self::Reference(reference) = self { Some(reference) } else { None }
    }

    pub fn identifiers(&self) -> Option<&BTreeSet<String>> {
        if let Self::Identifiers(words) = self { Some(words) } else { None }
    }
}

/// Each distinct finding of a file, and how often it was met.
pub(crate) type Findings = BTreeMap<Finding, u32>;

pub(crate) fn tally(found: impl IntoIterator<Item = Finding>) -> Findings {
    let mut findings = Findings::new();
    for finding in found {
        *findings.entry(finding).or_default() += 1;
    }
    findings
}
