use std::sync::Arc;

use bytes::Bytes;

use super::{Link, Links, Lookup};
use crate::document::Document;
use crate::hash::Digest;
use crate::json::Place;
use crate::path::ProjectPath;
use crate::problem::Problem;
use crate::reference::{
    Base, Finding, Findings, Provider, Reference, ResourceId, Role, Scope, Syntax, tally,
};

/// A file's content, in memory.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Content {
    /// A document.
    Document(Document),
    /// Anything else.
    Bytes(Bytes),
}

impl Content {
    /// The document, if it is one.
    pub fn document(&self) -> Option<&Document> {
        if let Self::Document(document) = self { Some(document) } else { None }
    }

    /// The bytes that would be saved.
    pub fn to_bytes(&self) -> Bytes {
        match self {
            Self::Document(document) => document.stored().to_bytes().into(),
            Self::Bytes(bytes) => bytes.clone(),
        }
    }

    /// The SHA-256 of those bytes.
    pub fn digest(&self) -> Digest {
        match self {
            Self::Document(document) => document.stored().digest(),
            Self::Bytes(bytes) => Digest::of(bytes),
        }
    }

    /// The number of those bytes.
    pub fn size(&self) -> u64 {
        match self {
            Self::Document(document) => document.stored().size(),
            Self::Bytes(bytes) => bytes.len() as u64,
        }
    }

    /// Whether both would be saved as the same bytes.
    pub(crate) fn same_bytes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Document(a), Self::Document(b)) => a.stored().same_bytes(b.stored()),
            (Self::Bytes(a), Self::Bytes(b)) => std::ptr::eq(&**a, &**b) || a == b,
            _ => self.to_bytes() == other.to_bytes(),
        }
    }
}

/// What is known of a file's content.
#[derive(Clone)]
pub(crate) enum Body {
    Document(Document),
    /// A model, whose bytes are not kept, or a file that could not be read.
    Scanned {
        findings: Arc<Findings>,
        places: Arc<[(Finding, Place)]>,
        digest: Option<Digest>,
        /// The provider, if it was not chosen by the file's name.
        sniffed: Option<Sniffed>,
    },
    /// No provider covers it. `sniffed` if it was looked at and is no document.
    Media {
        sniffed: bool,
    },
}

/// A provider that was chosen by a file's content.
#[derive(Clone, Copy)]
pub(crate) enum Sniffed {
    Godot(&'static dyn Provider),
    /// It only searches the text for mentions. `as_document` if the file was first tried as a document.
    Text {
        provider: &'static dyn Provider,
        as_document: bool,
    },
}

impl Sniffed {
    pub fn provider(self) -> &'static dyn Provider {
        let (Self::Godot(provider) | Self::Text { provider, .. }) = self;
        provider
    }
}

impl Body {
    pub fn findings(&self) -> &Findings {
        match self {
            Self::Document(document) => document.findings(),
            Self::Scanned { findings, .. } => findings,
            Self::Media { .. } => &NO_FINDINGS,
        }
    }

    /// If no provider knows the file's format, whether it was tried as a document.
    pub(super) fn unknown(&self) -> Option<bool> {
        match self {
            Self::Media { sniffed } => Some(*sniffed),
            Self::Scanned { sniffed: Some(Sniffed::Text { as_document, .. }), .. } => Some(*as_document),
            _ => None,
        }
    }

    pub fn scanned(places: Vec<(Finding, Place)>, digest: Option<Digest>, sniffed: Option<Sniffed>) -> Self {
        let findings = Arc::new(tally(places.iter().map(|(finding, _)| finding.clone())));
        Self::Scanned { findings, places: places.into(), digest, sniffed }
    }

    pub fn unreadable(problem: Problem, digest: Option<Digest>) -> Self {
        let pointer = crate::json::Pointer::parse(&problem.pointer).unwrap_or_default();
        let place = Place { pointer, position: problem.position, span: None };
        Self::scanned(vec![(Finding::Problem(problem), place)], digest, None)
    }
}

#[derive(Clone)]
pub(crate) struct Node {
    pub body: Body,
    pub links: Links,
    /// The file through which this one was first reached.
    pub referrer: Option<ProjectPath>,
    /// The folder of the Godot project that holds the file.
    pub godot: Option<ProjectPath>,
    /// The files that it needs without spelling their paths, such as the script of a class that it uses.
    pub implied: Option<Arc<[ProjectPath]>>,
}

static NO_FINDINGS: Findings = Findings::new();

impl Node {
    /// A file whose names have yet to be resolved.
    pub fn new(body: Body, referrer: Option<ProjectPath>) -> Self {
        Self { body, links: Links::default(), referrer, godot: None, implied: None }
    }

    /// Whether no provider knows the file's format. It may still have been searched for mentions.
    pub fn is_unknown(&self) -> bool {
        self.body.unknown().is_some()
    }

    /// The folder of its Godot project, or else the root.
    pub fn top(&self) -> ProjectPath {
        self.godot.clone().unwrap_or_default()
    }

    pub fn document(&self) -> Option<&Document> {
        if let Body::Document(document) = &self.body { Some(document) } else { None }
    }

    pub fn findings(&self) -> &Findings {
        self.body.findings()
    }

    /// Where each finding for which `wanted` holds was met, in the order met.
    pub fn places(&self, wanted: impl Fn(&Finding) -> bool) -> Vec<(Finding, Place)> {
        match &self.body {
            Body::Document(document) => document.places(wanted),
            Body::Scanned { places, .. } => {
                places.iter().filter(|(finding, _)| wanted(finding)).cloned().collect()
            }
            Body::Media { .. } => Vec::new(),
        }
    }

    /// The SHA-256 of the whole file, where all of it is or was in memory.
    pub fn digest(&self) -> Option<Digest> {
        match &self.body {
            Body::Document(document) => Some(document.stored().digest()),
            Body::Scanned { digest, .. } => *digest,
            Body::Media { .. } => None,
        }
    }

    /// Why the file may not be changed, if a later version wrote it or something in it.
    pub fn newer_format(&self) -> Option<Problem> {
        let problems =
            self.findings().keys().rev().skip_while(|finding| matches!(finding, Finding::ShippingProblem(_)));
        let mut problems = problems
            .map_while(|finding| if let Finding::Problem(problem) = finding { Some(problem) } else { None });
        problems.find(|problem| problem.code == crate::problem::Code::NewerFormat).cloned()
    }

    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        self.findings().keys().map_while(Finding::reference)
    }

    /// The references that have yet to be resolved.
    pub fn unlinked(&self) -> impl Iterator<Item = &Reference> {
        self.references().filter(|reference| self.links.get(reference).is_none())
    }

    pub fn ids(&self) -> impl Iterator<Item = (&Scope, ResourceId)> {
        let from_first = self.findings().range(Finding::Id { scope: Scope::new(), id: ResourceId::LEAST }..);
        from_first.map_while(
            |(finding, _)| if let Finding::Id { scope, id } = finding { Some((scope, *id)) } else { None },
        )
    }

    /// The `format` of the document at `scope`, if there is a document.
    pub fn format(&self, scope: &Scope) -> Option<&str> {
        match self
            .findings()
            .range(Finding::Definition { scope: scope.clone(), format: String::new() }..)
            .next()?
        {
            (Finding::Definition { scope: at, format }, _) if at == scope => Some(format),
            _ => None,
        }
    }

    /// The path that the external entry at `scope` gives, if there is such an entry.
    pub fn external(&self, scope: &Scope) -> Option<&str> {
        match self
            .findings()
            .range(Finding::External { scope: scope.clone(), name: String::new(), id: None }..)
            .next()?
        {
            (Finding::External { scope: at, name, .. }, _) if at == scope => Some(name),
            _ => None,
        }
    }

    /// The folder that `reference` starts from, when this file lies at `path`.
    pub fn base(&self, path: &ProjectPath, reference: &Reference) -> ProjectPath {
        match reference.base {
            _ if reference.is_res_path() => self.top(),
            Base::Root if reference.syntax == Syntax::Godot || reference.role == Role::Mention => self.top(),
            Base::Document => path.folder(),
            Base::Root => ProjectPath::root(),
            Base::Referrer => self.referrer.as_ref().unwrap_or(path).folder(),
        }
    }

    /// The folder from which `reference` found what it did.
    pub fn base_used(&self, path: &ProjectPath, reference: &Reference, link: &Link) -> ProjectPath {
        match &self.referrer {
            Some(referrer) if link.from_referrer => referrer.folder(),
            _ => link.other_base.clone().unwrap_or_else(|| self.base(path, reference)),
        }
    }

    /// Whether `reference` starts from a referrer, and the file has none.
    pub fn is_adrift(&self, reference: &Reference) -> bool {
        reference.base == Base::Referrer && self.referrer.is_none()
    }

    /// What to ask a finder for `reference`, when this file lies at `path`.
    pub fn lookup(&self, path: &ProjectPath, reference: &Reference) -> Lookup {
        let base = self.base(path, reference);
        let referrer = self.referrer.as_ref().filter(|_| reference.or_from_referrer);
        let other_base = match reference.role {
            Role::Mention | Role::Prefix => Some(self.top()),
            _ => referrer.map(ProjectPath::folder),
        };
        Lookup { other_base: other_base.filter(|folder| *folder != base), base, reference: reference.clone() }
    }

    /// The files that belong in the closure because of this one.
    pub fn dependencies(&self) -> impl Iterator<Item = &ProjectPath> {
        self.links.iter().filter_map(|(reference, link)| link.followed(reference)).chain(self.implied())
    }

    /// Those of them that it mentions.
    pub fn mentioned(&self) -> impl Iterator<Item = &ProjectPath> {
        let mentions = self.links.iter().filter(|(reference, _)| reference.role == Role::Mention);
        mentions.filter_map(|(reference, link)| link.followed(reference))
    }

    /// Those of them that it needs for more than a mention.
    pub fn loaded_with(&self) -> impl Iterator<Item = &ProjectPath> {
        let others = self.links.iter().filter(|(reference, _)| reference.role != Role::Mention);
        others.filter_map(|(reference, link)| link.followed(reference)).chain(self.implied())
    }

    /// Those of them whose paths it does not spell.
    pub fn implied(&self) -> &[ProjectPath] {
        self.implied.as_deref().unwrap_or_default()
    }
}

/// Whether two versions of a file have the same bytes, where `None` is no file.
pub(crate) fn same(a: Option<&Content>, b: Option<&Content>) -> bool {
    a.zip(b).map_or(a.is_none() && b.is_none(), |(a, b)| a.same_bytes(b))
}
