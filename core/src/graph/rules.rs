//! The rules that hold in a project.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Allowed, Options};
use crate::document::{Descriptor, DescriptorProvider, Kind, List, VgeLevel};
use crate::hash::Digest;
use crate::json::Value;
use crate::limits::{Limit, Limits};
use crate::path::ProjectPath;
use crate::reference::{Declaration, Glob, GlobSet, Migrations, Provider, Providers, Subject};
use crate::{maps, model};

/// How a project's files are read: what the caller's [`Options`], the descriptor, a plan and a manifest say together.
#[derive(Clone, Default)]
pub(crate) struct Rules {
    pub providers: Providers,
    pub migrations: Migrations,
    pub declared: BTreeMap<Subject, Declaration>,
    pub limits: Limits,
    pub ignore: Arc<GlobSet>,
    pub allowed_hidden: Allowed,
    /// Names that models write and that are known to be missing. A manifest may have [concealed] them.
    pub absent: BTreeSet<String>,
    /// In an export, what each inexact name that was not rewritten was found to be.
    pub resolved: BTreeMap<(ProjectPath, String), ProjectPath>,
}

impl Default for Providers {
    fn default() -> Self {
        Self::built_in()
    }
}

impl Providers {
    /// The providers for our kinds, the descriptor, VGE levels and the model formats.
    pub fn built_in() -> Self {
        let kinds = Kind::ALL.iter().map(|kind| Arc::new(*kind) as Arc<dyn Provider>);
        Self::from_built_in(
            kinds
                .chain([Arc::new(DescriptorProvider) as _, Arc::new(VgeLevel) as _])
                .chain(model::providers())
                .chain(maps::providers()),
        )
    }
}

impl Rules {
    /// The rules of a folder that has no descriptor.
    pub(crate) fn new(options: &Options) -> Self {
        let mut rules = Self { migrations: options.migrations.clone(), ..Self::default() };
        options.providers.iter().for_each(|provider| rules.providers.add(provider.clone()));
        rules
    }

    /// Takes on the rules that a descriptor, a plan or a manifest gives. Later ones win.
    pub(crate) fn apply_settings(&mut self, file: Value<'_>) {
        let rules = Descriptor::new(file);
        for declaration in
            rules.providers().iter().flat_map(List::iter).filter_map(|entry| entry.declaration())
        {
            self.declare(declaration);
        }
        for limit in Limit::ALL {
            if let Some(value) = rules.limits().and_then(|limits| limits.get(limit.key())) {
                self.limits = self.limits.with(*limit, value);
            }
        }
        for glob in rules.ignore().iter().flat_map(List::iter).filter_map(|glob| Glob::parse(&glob).ok()) {
            Arc::make_mut(&mut self.ignore).push(glob);
        }
        let list = |key| file.field(key).into_iter().flat_map(Value::items);
        self.absent.extend(list("absent").filter_map(Value::as_str).map(Into::into));

        let path = |value: Value<'_>| ProjectPath::new(&value.as_str()?).ok();
        for (names, model) in
            list("files").filter_map(|entry| Some((entry.field("resolved")?, path(entry.field("path")?)?)))
        {
            self.resolved.extend(
                names.members().filter_map(|(name, to)| Some(((model.clone(), name.into()), path(to)?))),
            );
        }
    }

    /// Whether a name that a model writes is known to be missing.
    pub(crate) fn is_absent(&self, name: &str) -> bool {
        !self.absent.is_empty() && (self.absent.contains(name) || self.absent.contains(&hashed_name(name)))
    }

    /// The file that an export's manifest records for a name in the model at `path`.
    pub(crate) fn recorded_target(&self, path: &ProjectPath, name: &str) -> Option<&ProjectPath> {
        let ((first, _), _) = self.resolved.range((path.clone(), String::new())..).next()?;
        if first != path {
            return None;
        }
        let find = |key| self.resolved.get(&(path.clone(), key));
        find(name.into()).or_else(|| find(hashed_name(name)))
    }

    pub(crate) fn declare(&mut self, declaration: Declaration) {
        self.providers.add(Arc::new(declaration.clone()));
        self.declared.insert(declaration.subject.clone(), declaration);
    }
}

/// What a manifest writes for a name that shows folders of its author's machine. Whoever has the name can look it up.
pub(crate) fn hashed_name(name: &str) -> String {
    format!("sha256:{}", Digest::of(name.as_bytes()))
}
