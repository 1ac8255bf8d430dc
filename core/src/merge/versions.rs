//! The inputs of a merge.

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

impl<T> Versions<T> {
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
