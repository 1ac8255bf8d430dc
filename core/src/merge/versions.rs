//! The inputs of a merge.

use std::ops::{Index, IndexMut};

/// One side of a merge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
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

/// One of the three inputs.
#[derive(Clone, Copy, Debug)]
pub(super) enum Version {
    Base,
    Ours,
    Theirs,
}

impl Version {
    pub const ALL: [Self; 3] = [Self::Base, Self::Ours, Self::Theirs];
}

impl From<Side> for Version {
    fn from(side: Side) -> Self {
        if side == Side::Ours { Self::Ours } else { Self::Theirs }
    }
}

/// The three inputs of a merge.
#[derive(Clone, Copy, Debug)]
pub struct Versions<T> {
    /// What both sides started from.
    pub base: T,
    /// The side that is merged into.
    pub ours: T,
    /// The other side.
    pub theirs: T,
}

impl<T> Index<Version> for Versions<T> {
    type Output = T;

    fn index(&self, version: Version) -> &T {
        self.as_ref().all()[version as usize]
    }
}

impl<T> IndexMut<Version> for Versions<T> {
    fn index_mut(&mut self, version: Version) -> &mut T {
        match version {
            Version::Base => &mut self.base,
            Version::Ours => &mut self.ours,
            Version::Theirs => &mut self.theirs,
        }
    }
}

impl<T> Versions<Option<T>> {
    pub(super) fn ours_or_theirs(self) -> Option<T> {
        self.ours.or(self.theirs)
    }
}

impl<T> Versions<T> {
    pub(super) fn from_fn(make: impl FnMut(Version) -> T) -> Self {
        Versions { base: Version::Base, ours: Version::Ours, theirs: Version::Theirs }.map(make)
    }

    /// The side whose version is the merge of all three, unless both changed it in different ways.
    pub(super) fn changed_side(&self) -> Option<Side>
    where
        T: PartialEq,
    {
        if self.theirs == self.base || self.theirs == self.ours {
            return Some(Side::Ours);
        }
        (self.ours == self.base).then_some(Side::Theirs)
    }

    pub(super) fn as_ref(&self) -> Versions<&T> {
        Versions { base: &self.base, ours: &self.ours, theirs: &self.theirs }
    }

    pub(super) fn side(&self, side: Side) -> &T {
        if side == Side::Ours { &self.ours } else { &self.theirs }
    }

    pub(super) fn side_mut(&mut self, side: Side) -> &mut T {
        if side == Side::Ours { &mut self.ours } else { &mut self.theirs }
    }

    pub(super) fn all(self) -> [T; 3] {
        [self.base, self.ours, self.theirs]
    }

    pub(super) fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Versions<U> {
        Versions { base: convert(self.base), ours: convert(self.ours), theirs: convert(self.theirs) }
    }
}
