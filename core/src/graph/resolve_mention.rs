//! From a string that may be a path to the file that it is the path of, if any.

use super::engine::GODOT_PRESETS;
use super::finder::{Likeness, Need};
use super::{Finder, Link, Lookup, MANIFEST_NAME};
use crate::job::EntryKind;
use crate::maps::matching_names;
use crate::path::ProjectPath;
use crate::reference::{Reference, Role, Syntax};

impl Finder {
    /// Resolves a mention or a prefix. Nothing is forgiven, since any string may be one, and finding nothing is no problem.
    pub(super) fn link_mention(&self, lookup: &Lookup) -> Result<Link, Need> {
        let Lookup { base, other_base, reference } = lookup;
        let bases = || [base].into_iter().chain(other_base);
        if reference.syntax == Syntax::Regex {
            let entries = self.listing(base)?.map_or(&[][..], |listing| &listing.entries);
            let files =
                entries.iter().filter(|entry| entry.kind == EntryKind::File).map(|entry| &*entry.name);
            let matches = matching_names(&reference.name, files).map(|name| base.child(name));
            return Ok(Link {
                matches: matches.filter(|path| !path.is_hidden()).collect(),
                ..Link::default()
            });
        }
        if reference.role == Role::Prefix {
            return Ok(Link {
                prefixes: bases().filter_map(|base| start_of(reference, base)).collect(),
                ..Link::default()
            });
        }
        if let Some(longer) = &reference.part_of {
            for base in bases() {
                if self.exactly(&Reference::new(longer, Role::Mention), base)?.is_some() {
                    return Ok(Link::default());
                }
            }
        }
        let found = |file: ProjectPath| Link {
            unread: self.is_in_export(&file) || file.name() == GODOT_PRESETS,
            target: Some(file.clone()),
            wanted: Some(file),
            ..Link::default()
        };
        let other = other_base.as_ref().map(|base| self.exactly(reference, base)).transpose()?.flatten();
        Ok(match (self.exactly(reference, base)?, other) {
            // A bare name that fits two files is no certain use of either.
            (Some((_, EntryKind::File)), Some((_, EntryKind::File))) if !reference.name.contains('/') => {
                Link::default()
            }
            (Some((file, EntryKind::File)), _) => found(file),
            (_, Some((file, EntryKind::File))) => Link { other_base: other_base.clone(), ..found(file) },
            _ if !reference.is_res_path() => Link::default(),
            (Some((folder, _)), _) => {
                Link { prefixes: vec![folder.child("").as_str().into()], ..Link::default() }
            }
            // Such a string is surely a path, so one in the wrong case is a fault that only shows once the game is exported.
            _ => Some(self.search(base, reference)?).filter(|link| link.target.is_some()).unwrap_or_default(),
        })
    }

    /// Whether `file`, which has been found, is in an earlier export. Its hashes must go on holding, so it is never rewritten.
    fn is_in_export(&self, file: &ProjectPath) -> bool {
        file.folders().filter(|folder| !folder.is_root()).any(
            |folder| matches!(self.listing(&folder), Ok(Ok(listing)) if listing.get(MANIFEST_NAME).is_some()),
        )
    }

    fn exactly(
        &self,
        reference: &Reference,
        base: &ProjectPath,
    ) -> Result<Option<(ProjectPath, EntryKind)>, Need> {
        match reference.path_from(base) {
            Ok(path) if !path.is_hidden() && path.name() != MANIFEST_NAME => {
                Ok(self.lookup(&path, Likeness::Exact)?.pop().and_then(Result::ok))
            }
            _ => Ok(None),
        }
    }
}

/// What the paths from the root start with that `prefix` stands for.
fn start_of(prefix: &Reference, base: &ProjectPath) -> Option<String> {
    let name = prefix.relative_name();
    let (folder, start) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
    Some(base.join(folder).ok()?.child(start).as_str().into())
}
