//! The resolved references of one file.

use std::sync::Arc;

use super::Link;
use crate::reference::Reference;

/// Each reference of a file with its link, in the references' order. Clones share them.
///
/// It is a sorted slice because most files have two or three, and a `BTreeMap` takes room for eleven.
#[derive(Clone, Default)]
pub(crate) struct Links(Arc<[(Reference, Link)]>);

impl Links {
    pub fn get(&self, reference: &Reference) -> Option<&Link> {
        self.position(reference).map(|at| &self.0[at].1)
    }

    pub fn get_mut(&mut self, reference: &Reference) -> Option<&mut Link> {
        self.position(reference).map(|at| &mut Arc::make_mut(&mut self.0)[at].1)
    }

    fn position(&self, reference: &Reference) -> Option<usize> {
        self.0.binary_search_by(|(other, _)| other.cmp(reference)).ok()
    }

    /// The links of the references that are written as `name`, whatever their roles.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &Link> + use<'_> {
        let start = self.0.partition_point(|(reference, _)| *reference.name < *name);
        let count = self.0[start..].iter().take_while(|(reference, _)| reference.name == name).count();
        self.0[start..][..count].iter().map(|(_, link)| link)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Reference, &Link)> + Clone {
        self.0.iter().map(|(reference, link)| (reference, link))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&Reference, &mut Link)> {
        Arc::make_mut(&mut self.0).iter_mut().map(|(reference, link)| (&*reference, link))
    }

    pub fn values(&self) -> impl Iterator<Item = &Link> {
        self.iter().map(|(_, link)| link)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// These and `more`, whose references must be new.
    pub fn with(&self, more: Vec<(Reference, Link)>) -> Self {
        self.0.iter().cloned().chain(more).collect()
    }

    /// Whether both are known to be equal without a look at their contents.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl FromIterator<(Reference, Link)> for Links {
    fn from_iter<I: IntoIterator<Item = (Reference, Link)>>(links: I) -> Self {
        let mut links = Arc::from_iter(links);
        Arc::<[_]>::make_mut(&mut links).sort_by(|(one, _), (other, _)| one.cmp(other));
        Self(links)
    }
}
