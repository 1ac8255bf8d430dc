//! Problems in the forms that CI systems show beside the lines of a change.
//!
//! ```
//! use scenekeep_core::annotation::{self, Format};
//! use scenekeep_core::job::MemoryHost;
//! use scenekeep_core::{HostPath, Options, check};
//!
//! let gate = r#"{"asset": {"version": "2.0"}, "images": [{"uri": "brick.png"}]}"#;
//! let mut host = MemoryHost::from_iter([("/repo/.git/HEAD", ""), ("/repo/art/gate.gltf", gate)]);
//! let source = HostPath::new("/repo/art/gate.gltf");
//! let report = check::check(source.clone(), Options::default()).run(&mut host);
//! let repository = annotation::repository(source, HostPath::new("/"), Options::default()).run(&mut host);
//! assert!(repository.annotate(&report.problems, Format::Github).starts_with("::error file=art/gate.gltf,"));
//! ```

mod github;
mod sarif;

use crate::export::ExportSource;
use crate::graph::{Options, work_tree};
use crate::job::Step;
use crate::path::{HostPath, ProjectPath};
use crate::problem::Problem;

/// A form for a list of problems.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "AnnotationFormat"))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// The workflow commands of GitHub Actions, one to a line.
    Github,
    /// A SARIF 2.1.0 log.
    Sarif,
}

/// Where a project lies in its repository.
#[derive(Clone, Debug)]
pub struct Repository {
    /// The project's root as problems name it, and with its links followed.
    root: HostPath,
    real_root: HostPath,
    top: HostPath,
}

/// Finds the git work tree that holds `source`. A checkout may lack `.git`: then `working_folder` stands for it, if it
/// holds the project.
pub fn repository(source: HostPath, working_folder: HostPath, options: Options) -> Step<Repository> {
    Step::start(async move |io| {
        let root = match ExportSource::identify(&io, &source, &options).await {
            Ok((_, root)) => root,
            Err(_) => options.root.unwrap_or_else(|| working_folder.clone()),
        };
        let real =
            async |path: &HostPath| io.locate(vec![path.clone()]).await.remove(0).unwrap_or(path.clone());
        let (real_root, working_folder) = (real(&root).await, real(&working_folder).await);
        let top = match work_tree(&io, &real_root).await {
            Some(top) => top,
            None if real_root.inside(&working_folder).is_some() => working_folder,
            None => real_root.clone(),
        };
        Repository { root, real_root, top }
    })
}

impl Repository {
    /// Writes `problems` with their paths from the top of the repository.
    pub fn annotate(&self, problems: &[Problem], format: Format) -> String {
        let placed = problems.iter().map(|problem| (problem, self.path_of(problem)));
        match format {
            Format::Github => placed.map(|(problem, path)| github::command(problem, path.as_ref())).collect(),
            Format::Sarif => sarif::log(placed),
        }
    }

    /// `None` if the problem is in no file of the repository.
    fn path_of(&self, problem: &Problem) -> Option<ProjectPath> {
        let named = self.root.join(Some(&problem.path).filter(|path| !path.is_empty())?);
        let real = named.inside(&self.root).map_or(named, |path| self.real_root.at(&path));
        real.inside(&self.top).filter(|path| !path.is_root())
    }
}
