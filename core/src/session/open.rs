//! Opening a project that may have been through a crash.

use crate::graph::Options;
use crate::history::{Repaired, repair};
use crate::job::Step;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem};
use crate::project;
use crate::save::{Direction, Recovered, SaveError, recover};
use crate::time::Moment;
use crate::workspace::WorkspaceState;

/// What [`open_mending`] opens.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OpenTarget {
    /// A document and all that it needs.
    Document(HostPath),
    /// The project that holds this folder or file.
    Project(HostPath),
}

impl OpenTarget {
    fn open(&self, options: &Options) -> Step<Result<WorkspaceState, SaveError>> {
        match self {
            Self::Document(path) => WorkspaceState::open(path.clone(), options.clone()),
            Self::Project(path) => project::open(path.clone(), options.clone()),
        }
    }

    fn folder(&self) -> HostPath {
        match self {
            Self::Document(path) => path.join(".."),
            Self::Project(path) => path.clone(),
        }
    }
}

/// What was recovered and repaired on opening, for the editor to tell its user.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Mended {
    /// What became of an interrupted save.
    pub recovered: Recovered,
    /// The documents that were restored, those that could not be, and the check that followed a restore.
    pub repaired: Repaired,
}

/// Opens `target`, and repairs the damaged documents that it needs. An interrupted save is first recovered in
/// `direction`. With none, that is the error `save-interrupted`, so that the editor can ask its user.
pub fn open_mending(
    target: OpenTarget,
    direction: Option<Direction>,
    options: Options,
    mut moment: Moment,
) -> Step<Result<(WorkspaceState, Mended), SaveError>> {
    Step::start(async move |io| {
        let mut mended = Mended::default();
        let mut opened = io.run(target.open(&options)).await;
        if direction.is_some() && opened.as_ref().is_err_and(SaveError::is_interrupted) {
            mended.recovered = io.run(recover(target.folder(), direction, options.clone())).await?;
            opened = io.run(target.open(&options)).await;
        }
        // A restored document may name others that are damaged too.
        loop {
            moment = moment.derive(1);
            let job = match &opened {
                Ok(workspace) => {
                    let mut damaged = malformed_files(&workspace.graph().problems());
                    damaged.retain(|path| workspace.document(path).is_none());
                    let root = workspace.graph().root().folder().clone();
                    repair(root.clone(), Some(damaged), options.clone().root(root), moment)
                }
                // A project does not open without its descriptor.
                Err(error) if error.has(Code::Malformed) => {
                    repair(target.folder(), Some(malformed_files(error.problems())), options.clone(), moment)
                }
                Err(error) => return Err(error.clone()),
            };
            let Repaired { restored, problems, check, .. } = io.run(job).await?;
            mended.repaired.problems = problems;
            if restored.is_empty() {
                return Ok((opened?, mended));
            }
            mended.repaired.check = check;
            mended.repaired.restored.extend(restored);
            opened = io.run(target.open(&options)).await;
        }
    })
}

fn malformed_files(problems: &[Problem]) -> Vec<ProjectPath> {
    let malformed = problems.iter().filter(|problem| problem.code == Code::Malformed);
    let mut paths: Vec<_> = malformed.filter_map(|problem| problem.path.parse().ok()).collect();
    paths.dedup();
    paths
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::save::Recovery;
    use crate::session::SaveRequest;
    use crate::session::testing::{BELL, Editor, WORLD};

    fn open(editor: &mut Editor, direction: Option<Direction>) -> Result<Mended, SaveError> {
        let target = OpenTarget::Document(HostPath::new("/game").join(WORLD));
        let (workspace, mended) =
            editor.run(|_, moment| open_mending(target, direction, Options::default(), moment))?;
        assert!(workspace.document(&BELL.parse().unwrap()).is_some());
        Ok(mended)
    }

    #[test]
    fn an_interrupted_save_is_recovered_only_in_a_given_direction() {
        let mut editor = Editor::manual();
        editor.interrupt(|session, moment| session.save(SaveRequest::All, moment));
        assert!(open(&mut editor, None).unwrap_err().is_interrupted());
        assert_eq!(
            open(&mut editor, Some(Direction::Rollback)).unwrap().recovered.outcome,
            Recovery::RolledBack
        );
        assert_eq!(editor.on_disk(BELL, "volume"), 1.0);
    }

    #[test]
    fn a_damaged_document_that_only_a_restored_one_names_is_restored_too() {
        let mut editor = Editor::manual();
        for file in [WORLD, BELL].map(|path| format!("/game/{path}")) {
            let good = editor.host.get(&file).unwrap().clone();
            editor.host.insert(&format!("{file}.bak"), good);
            editor.host.insert(&file, "{");
        }
        let restored = open(&mut editor, None).unwrap().repaired.restored;
        assert_eq!(Vec::from_iter(restored.iter().map(|restored| restored.path.as_str())), [WORLD, BELL]);
    }
}
