//! Checks what was shipped: an export against its manifest, or a package against its checksums.

use std::collections::{BTreeMap, BTreeSet};

use super::CheckReport;
use crate::document::List;
use crate::export::{StoredManifest, batches, standalone_problems, stored_manifest};
use crate::graph::{Finder, Lookup, MANIFEST_NAME, Options, Purpose, Root};
use crate::job::{EntryKind, Io, Stage, Step};
use crate::json::Tree;
use crate::limits::Limits;
use crate::package::{self, PackageInput};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Error, Problem, Result};
use crate::zip;

const AGAIN: &str = "Export again, or fetch the export again.";

/// Checks every hash of the export in a folder or a zip, and that it holds all that its roots need.
pub fn verify(export: HostPath, options: Options) -> Step<CheckReport> {
    Step::start(async move |io| {
        if zip::is_zip(&io, &export).await {
            verify_zip(&io, export, options).await.unwrap_or_else(CheckReport::from)
        } else {
            io.run(verify_folder(export, options)).await
        }
    })
}

/// Checks a zip as it would unpack. A file manager that zips a folder puts that folder at the top.
async fn verify_zip(io: &Io, file: HostPath, options: Options) -> Result<CheckReport> {
    let archive = zip::Archive::open(io, file.clone(), &Limits::default()).await?;
    let manifests = archive.paths().filter(|path| path.name() == MANIFEST_NAME);
    let Some(top) = manifests.min_by_key(|path| path.steps().count()).map(ProjectPath::folder) else {
        let message = format!("the zip has no `{MANIFEST_NAME}`, so it is not an export");
        return Err(Problem::error(Code::MissingFile, message, "Give a zip that an export wrote.")
            .in_file(file)
            .into());
    };
    let (report, unreadable) =
        zip::run_inside(io, &archive, verify_folder(file.at(&top), options.clone())).await;
    let in_export = |path: &ProjectPath| path.below(&top).unwrap_or(path.as_str()).to_owned();
    let damaged =
        BTreeMap::from_iter(unreadable.into_iter().map(|(path, problem)| (in_export(&path), problem)));
    // What else is said of a damaged file, or of the export if that file is the manifest, only follows from the damage.
    let is_news =
        |problem: &Problem| !damaged.contains_key(&problem.path) && !damaged.contains_key(MANIFEST_NAME);
    let mut problems = Vec::from_iter(report.problems.into_iter().filter(is_news));
    problems.extend(damaged.into_iter().map(|(path, problem)| problem.in_file(path)));
    problems.extend(archive.paths().filter(|path| path.below(&top).is_none()).map(unlisted));
    Ok(CheckReport::new(report.files, problems, options.strict))
}

fn unlisted(path: &ProjectPath) -> Problem {
    Problem::warning(Code::Corrupt, "the manifest does not list this file", "Remove it.").in_file(path)
}

fn verify_folder(folder: HostPath, options: Options) -> Step<CheckReport> {
    Step::start(async move |io| {
        let verified = async {
            let root = Root::open(&io, folder, &options).await?;
            let (files, mut problems) = compare_hashes(&io, &root, &stored_manifest(&root)?).await?;
            problems.extend(standalone_problems(&io, root).await?);
            Ok::<_, Error>(CheckReport::new(files, problems, options.strict))
        };
        verified.await.unwrap_or_else(CheckReport::from)
    })
}

/// Checks a package and its patches, oldest first: the indices, every stored byte, every entry's SHA-256, and that each
/// dependency is there. One file that turns out to be a zip is checked as [`verify`] does.
pub fn verify_packages(packages: Vec<PackageInput>, options: Options) -> Step<CheckReport> {
    Step::start(async move |io| {
        if let [PackageInput::File(file)] = &packages[..]
            && zip::is_zip(&io, file).await
        {
            return verify_zip(&io, file.clone(), options).await.unwrap_or_else(CheckReport::from);
        }
        match package::verify(&io, packages, &options).await {
            Ok((files, problems)) => CheckReport::new(files, problems, options.strict),
            Err(error) => error.into(),
        }
    })
}

/// Compares the files with their hashes, and returns how many the manifest lists. Missing files are not reported here.
async fn compare_hashes(io: &Io, root: &Root, manifest: &Tree) -> Result<(usize, Vec<Problem>)> {
    let stored = StoredManifest::new(manifest.root()).files();
    let expected: Vec<_> = stored
        .iter()
        .flat_map(List::iter)
        .filter_map(|file| Some((file.path()?, file.size()?, file.sha256()?)))
        .collect();
    let mut finder = Finder::new(root, Purpose::Ship);
    let links = finder
        .resolve(io, &expected.iter().map(|(path, ..)| Lookup::at_root(path)).collect::<Vec<_>>())
        .await;
    let present: Vec<_> = links
        .into_iter()
        .zip(&expected)
        .filter_map(|(link, (_, size, digest))| Some((link.target?, *size, *digest)))
        .collect();

    let sizes: Vec<_> = present.iter().map(|(_, size, _)| *size).collect();
    let (mut problems, mut done, total) =
        (Vec::new(), 0u64, sizes.iter().fold(0u64, |sum, size| sum.saturating_add(*size)));
    for batch in batches(&sizes) {
        io.report(Stage::Hashing, done, total);
        let paths = batch.iter().map(|at| root.location.folder.at(&present[*at].0)).collect();
        let replies = io.cancellable(io.digest(paths)).await?;
        for (at, reply) in batch.into_iter().zip(replies) {
            let (path, size, digest) = &present[at];
            done = done.saturating_add(*size);
            match reply {
                Ok(Some(found)) if (found.size, found.digest) == (*size, *digest) => {}
                Ok(_) => problems.push(
                    Problem::error(Code::Corrupt, "its size or SHA-256 is not the manifest's", AGAIN)
                        .in_file(path),
                ),
                Err(failure) => problems.push(failure.problem("read the file", path)),
            }
        }
    }

    let listed: BTreeSet<_> = present.iter().map(|(path, ..)| path).collect();
    let all = every_file(io, root, &mut problems).await?;
    problems.extend(
        all.iter().filter(|path| !listed.contains(path) && path.as_str() != MANIFEST_NAME).map(unlisted),
    );
    Ok((expected.len(), problems))
}

/// All that is in the folder and is not a folder, whatever its name or kind, since all of it would be uploaded.
async fn every_file(io: &Io, root: &Root, problems: &mut Vec<Problem>) -> Result<Vec<ProjectPath>, Problem> {
    let (mut files, mut folders) = (Vec::new(), vec![ProjectPath::root()]);
    while !folders.is_empty() {
        io.check_cancelled()?;
        let listings = io.list(folders.iter().map(|folder| root.location.folder.at(folder)).collect()).await;
        for (folder, listing) in std::mem::take(&mut folders).into_iter().zip(listings) {
            let entries =
                listing.map_err(|failure| problems.push(failure.problem("list the folder", &folder)));
            for entry in entries.unwrap_or_default() {
                let found = if entry.kind == EntryKind::Folder { &mut folders } else { &mut files };
                found.push(folder.child(&entry.name));
            }
        }
    }
    Ok(files)
}
