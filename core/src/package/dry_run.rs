//! Packing with nothing written, for a check.

use std::collections::{BTreeMap, BTreeSet};

use super::Settings;
use super::builder::Builder;
use super::describe::{describe, rules_of};
use super::format::{MAX_NAME_LENGTH, PLAIN_CHUNK_SIZE};
use crate::export::{ExportPlan, Manifest};
use crate::hash::Digest;
use crate::import::{Imports, Mode, Pipeline};
use crate::job::{Io, Summary};
use crate::limits::Limit;
use crate::problem::{Problem, Result, has_errors};

/// The problems that packing `plan` would add to its own: those of its import rules, and of the index's limits.
pub(crate) async fn dry_run(io: &Io, plan: &ExportPlan, settings: &Settings) -> Result<Vec<Problem>> {
    let imports = settings.imports(plan);
    let mut problems = imports.problems().to_vec();
    let errors = plan.problems.iter().chain(imports.problems()).filter(|problem| problem.is_error());
    let broken: BTreeSet<_> = errors.map(|problem| problem.path.as_str()).collect();
    // A wrong rule would only be reported again for each of its files.
    let has_valid_rules =
        !imports.problems().iter().any(|problem| problem.is_error() && problem.path == plan.source_name());
    let is_tried = |number: &usize| {
        let path = &plan.files[*number].path;
        has_valid_rules && imports.is_imported(path) && !broken.contains(path.as_str())
    };
    let chosen =
        (0..plan.files.len()).filter(is_tried).map(|number| (number, plan.files[number].path.clone()));
    let (chosen, mut sizes) = (Vec::from_iter(chosen), BTreeMap::new());
    if !chosen.is_empty() {
        let mut pipeline = Pipeline::new(io, &imports, chosen, Mode::Check).await;
        while let Some(files) = pipeline.next(&mut problems).await? {
            sizes.extend(
                files.into_iter().filter_map(|file| Some((file.number, file.imported?.bytes.len() as u64))),
            );
        }
        pipeline.finish(&mut problems).await?;
    }
    if broken.is_empty() && !has_errors(&problems) && (!sizes.is_empty() || may_outgrow_index(plan)) {
        let outcome = try_index(plan, &imports, &sizes);
        problems.extend(outcome.err().map(|problem| problem.in_file(plan.source_name())));
    }
    Ok(problems)
}

/// Whether the index might be past a limit, by a generous estimate so that most projects need not build it.
fn may_outgrow_index(plan: &ExportPlan) -> bool {
    /// More than any row's fixed part, and more than JSON's escapes can multiply a name by.
    const ROW: u64 = 256;
    const ESCAPED: u64 = 6;
    let (graph, root) = (&plan.graph, plan.graph.root());
    let rules = [root.descriptor.as_ref(), root.manifest.as_ref(), plan.rules().0.map(|(tree, _)| tree)];
    let mut size = ROW * (2 + root.rules.declared.len() as u64);
    size += ESCAPED * rules.into_iter().flatten().map(|tree| tree.size()).sum::<u64>();
    for file in &plan.files {
        let node = graph.node(&file.path);
        let format = node.and_then(|node| node.format(&Vec::new())).unwrap_or_default();
        if file.path.as_str().len().max(format.len()) > MAX_NAME_LENGTH {
            return true;
        }
        size += ROW * (1 + file.size / PLAIN_CHUNK_SIZE) + (file.path.as_str().len() + format.len()) as u64;
        for (reference, link) in node.into_iter().flat_map(|node| node.links.iter()) {
            let target = link.target.as_ref().map_or(0, |target| target.as_str().len());
            let names = if reference.read_only {
                reference.name.len() + target + file.path.as_str().len()
            } else {
                0
            };
            size += 4 + ESCAPED * names as u64;
        }
    }
    size > root.rules.limits.get(Limit::DocumentBytes)
}

/// Builds the index that the package would have if no two files were equal, and holds it to the limits. `imported` has
/// the size of each file that is imported.
fn try_index(plan: &ExportPlan, imports: &Imports, imported: &BTreeMap<usize, u64>) -> Result<(), Problem> {
    let unhashed = |size| Summary { size, digest: Digest([0; 32]) };
    let mut manifest = Manifest::new(plan, plan.files.iter().map(|file| unhashed(file.size)));
    let descriptions = describe(plan, imports);
    for number in imported.keys() {
        manifest.files[*number].resolved.retain(|_, path| descriptions[*number].dependencies.contains(path));
    }
    manifest.files.retain(|file| !imports.is_left_out(&file.path));
    let sizes = plan
        .files
        .iter()
        .enumerate()
        .map(|(number, file)| imported.get(&number).copied().unwrap_or(file.size));
    let sizes = sizes.chain([manifest.to_json().len() as u64]);
    let (mut builder, mut chunks) = (Builder::new("/".into(), None), 0u64);
    for (description, size) in descriptions.into_iter().zip(sizes) {
        if !imports.is_left_out(&description.path) {
            chunks += size.div_ceil(PLAIN_CHUNK_SIZE);
            builder.entry(description, unhashed(size), false);
        }
    }
    let (mut footer, _) = builder.finish(&rules_of(&manifest))?;
    footer.chunk_count = u32::try_from(chunks).unwrap_or(u32::MAX);
    footer.check_limits(&plan.graph.root().rules.limits)
}
