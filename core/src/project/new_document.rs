//! `new` inside a project: an empty level, prefab, material or other document.

use serde::Serialize;

use super::registry::stem;
use super::scaffold::not_a_project;
use crate::document::{Kind, malformed};
use crate::graph::{Finder, Options, Purpose, Root, name_problems};
use crate::job::{Io, Part, Step};
use crate::json::{Json, quote};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Error, Problem, Result};
use crate::reference::ResourceId;
use crate::save::{FileChange, SaveError, SavePlan, commit};
use crate::time::Moment;

/// A document that has been made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct NewDocument {
    /// Its file.
    pub path: ProjectPath,
    /// Its `format`, such as `scenekeep.world`.
    pub format: &'static str,
    /// Its new id.
    pub id: String,
}

/// The text of an empty document.
pub(super) fn blank_document(kind: Kind, id: ResourceId, name: &str) -> Result<String, Problem> {
    let (format, name) = (kind.format(), quote(name));
    let rest = if kind.has_entities() { r#", "entities": []"# } else { "" };
    let text = format!(r#"{{"format": "{format}", "version": 1, "id": "{id}", "name": {name}{rest}}}"#);
    Ok(Json::parse(text)?.value().canonical())
}

/// Makes an empty document in the project that holds `file`, of the kind that its suffix names. Its `name` is by default the
/// file's. It never replaces a file.
pub fn create_document(
    file: HostPath,
    name: Option<String>,
    options: Options,
    moment: Moment,
) -> Step<Result<NewDocument, SaveError>> {
    Step::start(async move |io| {
        let kind = Kind::from_file_name(file.name()).ok_or_else(|| {
            let suffixes = Vec::from_iter(Kind::ALL.iter().map(|kind| kind.suffix())).join(", ");
            malformed("the suffix names no kind of document", format!("Use one of {suffixes}."))
                .in_file(&file)
        })?;
        let folder = Root::find(&io, file.folder().unwrap_or_else(|| file.clone()), &options).await;
        if options.root.is_none() && Root::descriptors_in(&io, &folder).await.is_empty() {
            return Err(not_a_project(&folder).into());
        }
        let root = Root::open(&io, folder.clone(), &options).await?;
        let path = root.location.place(&io, &file).await?;
        require_free(&io, &root, &path).await?;

        let id = ResourceId::new(moment.entropy.derive(1));
        let text = blank_document(kind, id, name.as_deref().unwrap_or(stem(path.name())))?;
        let mut save = SavePlan::new(folder);
        save.changes.push(FileChange::Create { path: path.clone(), content: vec![Part::Bytes(text.into())] });
        commit(&io, save, moment).await?;
        Ok(NewDocument { path, format: kind.format(), id: id.to_string() })
    })
}

async fn require_free(io: &Io, root: &Root, path: &ProjectPath) -> Result<()> {
    let paths = std::slice::from_ref(path);
    let mut problems = Vec::from_iter(name_problems(paths).into_iter().map(|(_, problem)| problem));
    if matches!(Finder::new(root, Purpose::Edit).kinds(io, paths).await[..], [Ok(Some(_))]) {
        let hint = "Choose another path. A new document replaces nothing.";
        problems.push(Problem::error(Code::DestinationExists, "the file exists", hint));
    } else {
        problems.extend(creation_problems(io, root, paths, paths).await);
    }
    Error::unless_clean(problems.into_iter().map(|problem| problem.in_file(path)).collect()).map(drop)
}

/// Returns why any of `paths` can't be made, when they are among the `new` files of one save.
pub(crate) async fn creation_problems<'a>(
    io: &Io,
    root: &Root,
    paths: &[ProjectPath],
    new: impl IntoIterator<Item = &'a ProjectPath>,
) -> Vec<Problem> {
    let mut finder = Finder::new(root, Purpose::Edit);
    new.into_iter().for_each(|path| finder.stage(path));
    let found = finder.creation_problems(io, paths).await.into_iter().zip(paths);
    found.filter_map(|(problem, path)| Some(problem?.in_file(path))).collect()
}
