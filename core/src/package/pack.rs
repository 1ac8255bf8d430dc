//! Packing a project.

use std::collections::{BTreeMap, BTreeSet};

use super::budgets::Budgets;
use super::builder::{self, Builder};
use super::content_writer::ContentWriter;
use super::costs::{self, Breakdown};
use super::describe::{describe, rules_of};
use super::description::Description;
use super::moved_content::is_searched;
use super::package_set::{PackageInput, PackageSet};
use super::{Packed, Settings};
use crate::document::Kind;
use crate::export::ExportPlan;
use crate::graph::{MANIFEST_NAME, Options};
use crate::hash::Entropy;
use crate::import::{Costs, Imports, Mode, Pipeline};
use crate::job::{Io, Step, Summary};
use crate::output::{BATCH_BYTES, OutputTarget, OutputWriter, changed_while_reading};
use crate::path::{HostPath, ProjectPath, has_suffix};
use crate::problem::{self, Code, Error, Problem, Result, finalize};
use crate::save::ReadLock;
use crate::task::Counts;

/// Packs what an export of `source` would hold, after its plan's `import` rules. One project always results in the same
/// bytes. If it fails, a file that was to be replaced is as it was, and nothing is left beside it.
///
/// ```
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::package::{OutputTarget, Reader, Settings, pack};
/// use scenekeep_core::{Entropy, HostPath, Limits, Options};
///
/// let mut host = MemoryHost::from_iter([
///     ("/kit/gate.gltf", r#"{"asset": {"version": "2.0"}, "buffers": [{"uri": "gate.bin"}]}"#),
///     ("/kit/gate.bin", "…"),
/// ]);
/// let (source, output) = (HostPath::new("/kit/gate.gltf"), OutputTarget::New(HostPath::new("/gate.skpack")));
/// pack(source, output, Settings::default(), Options::default(), Entropy([7; 16])).run(&mut host)?;
/// let reader = Reader::new("gate.skpack", host.get("/gate.skpack").unwrap().clone(), Limits::default())?;
/// assert_eq!(reader.read("gate.bin")?, "…");
/// # Ok::<(), scenekeep_core::Error>(())
/// ```
pub fn pack(
    source: HostPath,
    output: OutputTarget,
    settings: Settings,
    options: Options,
    entropy: Entropy,
) -> Step<Result<Packed>> {
    Step::start(async move |io| {
        if let OutputTarget::New(file) | OutputTarget::Overwrite(file) = &output
            && has_suffix(file.name(), ".zip")
        {
            let hint = "Name it .skpack, or export the project as a zip.";
            return Err(Problem::error(Code::Unsupported, "a package is not a zip", hint)
                .in_file(file)
                .into());
        }
        let plan = ExportPlan::for_export(&io, &source, &options).await?;
        let imports = settings.imports(&plan);
        let problems = finalize_sorted([&plan.problems[..], imports.problems()].concat(), &options)?;
        let mut writer = OutputWriter::new(&io, output, entropy).await;
        let mut packing = Packing { plan: &plan, imports, options, problems };
        let packed = packing.run(&io, settings, &mut writer).await;
        writer.close().await;
        packed.map_err(|error| error.and(packing.problems))
    })
}

fn finalize_sorted(mut problems: Vec<Problem>, options: &Options) -> Result<Vec<Problem>> {
    problem::sort(&mut problems);
    finalize(problems, options.strict)
}

fn prefix_of<'a>(
    settings: &Settings,
    mut bases: impl Iterator<Item = &'a PackageSet> + Clone,
) -> Result<String, Problem> {
    let inherited = bases.clone().next().map(|base| base.stack.prefix());
    let prefix = builder::prefix(settings.prefix.as_deref().or(inherited).unwrap_or_default())?;
    match bases.find(|base| base.stack.prefix() != prefix) {
        None => Ok(prefix),
        Some(PackageSet { stack, .. }) => {
            let message = format!(
                "its prefix is `{}`, so a patch or an add-on for it can't have `{prefix}`",
                stack.prefix()
            );
            Err(Problem::error(Code::Conflict, message, "Leave the prefix out.").in_file(stack.top().name()))
        }
    }
}

/// A game reads its levels either as documents or cooked into GLBs, so a patch that changes which would break it.
fn refuse_other_form_of_levels(base: &PackageSet, descriptions: &[Description]) -> Result<(), Problem> {
    let is_level = |kind: &str| [Kind::World, Kind::Prefab].iter().any(|level| level.format() == kind);
    for Description { path, kind, .. } in descriptions {
        let (before, after) = match base.stack.get(path.as_str()).map(|entry| entry.kind()) {
            Some("model") if is_level(kind) => ("cooked into a GLB", "a document"),
            Some(older) if is_level(older) && kind == "model" => ("a document", "cooked into a GLB"),
            _ => continue,
        };
        let message = format!("in the base this level is {before}, and in the patch it would be {after}");
        let hint =
            "Pack the patch for the same target as its base. To change the target, make a full package.";
        return Err(Problem::error(Code::Conflict, message, hint).in_file(path));
    }
    Ok(())
}

struct Packing<'a> {
    plan: &'a ExportPlan,
    imports: Imports,
    options: Options,
    problems: Vec<Problem>,
}

/// What came of the files that are imported or measured.
#[derive(Default)]
struct Imported {
    summaries: BTreeMap<usize, Summary>,
    costs: BTreeMap<ProjectPath, Costs>,
    cache: Counts,
}

impl Packing<'_> {
    async fn run(&mut self, io: &Io, settings: Settings, writer: &mut OutputWriter) -> Result<Packed> {
        let (plan, root) = (self.plan, self.plan.graph.root());
        let open = async |inputs: &[PackageInput]| match inputs {
            [] => Ok(None),
            _ => PackageSet::open(io, inputs.to_vec(), root.rules.limits).await.map(Some),
        };
        let (base, without) = (open(&settings.bases).await?, open(&settings.without).await?);
        if let Some(whole) =
            base.as_ref().filter(|base| without.is_some() && base.stack.get(MANIFEST_NAME).is_some())
        {
            let message =
                "it is a whole build, so a patch that turns it into an add-on would remove its files";
            let hint = "Make a patch or an add-on. To patch an add-on, give the earlier add-on as the base.";
            return Err(Problem::error(Code::Conflict, message, hint)
                .in_file(whole.stack.top().name())
                .into());
        }
        let builder = Builder::new(
            prefix_of(&settings, base.iter().chain(&without))?,
            base.as_ref().map(|base| base.stack.clone()),
        );
        let mut inputs = plan.inputs();
        inputs.extend(settings.bases.iter().chain(&settings.without).map(|base| base.path().clone()));
        writer.refuse_overwriting_input(&inputs).await?;
        writer.begin().await?;

        let descriptions = describe(plan, &self.imports);
        if let Some(base) = &base {
            refuse_other_form_of_levels(base, &descriptions)?;
        }
        let mut content = ContentWriter {
            io,
            writer,
            builder,
            base: base.as_ref(),
            without: without.as_ref().map(|set| &set.stack),
            left_out: 0,
            store: settings.store,
            stored: Default::default(),
            descriptions: &descriptions,
        };
        // The version comes first in the package, and what is imported comes last.
        let mut imported =
            plan.files.iter().enumerate().filter(|(_, file)| self.imports.is_imported(&file.path));
        if imported
            .any(|(at, file)| content.older(at).is_some_and(|older| is_searched(older.size(), file.size)))
        {
            content.builder.allow_windows();
        }
        let lock = ReadLock::take(io, &root.location.folder).await?;
        let sources = self.copy(&mut content).await?;
        let budgets = Budgets::of(plan);
        let is_measured = self.imports.has_target() || budgets.limit_drawing();
        let Imported { summaries, costs, cache } = self.import(&mut content, is_measured).await?;
        let mut manifest = plan.confirm(io, lock, sources).await?;
        for (at, summary) in summaries {
            let file = &mut manifest.files[at];
            (file.size, file.sha256) = (summary.size, summary.digest);
            file.dependencies = descriptions[at].dependencies.clone();
            file.resolved.retain(|_, path| file.dependencies.contains(path));
        }
        manifest.files.retain(|file| !self.imports.is_left_out(&file.path));
        // A manifest lists a whole export, and an add-on's would hide that of its base.
        if without.is_none() {
            content.add_bytes(vec![(plan.files.len(), manifest.to_json().into())]).await?;
        }
        let removed = content.builder.removed().filter(|path| *path != MANIFEST_NAME).count() as u64;
        let left_out = content.left_out;

        let stored_sizes = if budgets.limit_package() { content.builder.stored_sizes() } else { Vec::new() };
        let (footer, rest) = content.builder.finish(&rules_of(&manifest))?;
        footer.check_limits(&root.rules.limits).map_err(|problem| problem.in_file(plan.source_name()))?;
        writer.queue(rest);
        let breakdown = if is_measured || budgets.limit_files() {
            Breakdown::new(plan, &self.imports, &manifest, is_measured.then_some(&costs))
        } else {
            Breakdown::default()
        };
        self.problems.extend(budgets.problems(&breakdown, (writer.size, stored_sizes)));
        self.problems = finalize_sorted(std::mem::take(&mut self.problems), &self.options)?;
        writer.publish().await?;
        Ok(Packed {
            files: footer.totals.files,
            content_size: footer.totals.content_size,
            size: writer.size,
            build: footer.build,
            base: footer.base,
            removed,
            left_out,
            report: is_measured.then(|| breakdown.report()),
            cache,
            inputs,
            problems: std::mem::take(&mut self.problems),
        })
    }

    /// Adds the files that are not imported, and returns the summary of every source.
    async fn copy(&self, content: &mut ContentWriter<'_>) -> Result<Vec<Option<Summary>>> {
        let files = &self.plan.files;
        let is_copied = |at: &usize| {
            !self.imports.is_imported(&files[*at].path) && !self.imports.is_left_out(&files[*at].path)
        };
        // Most files are hashed as they are packed. One that may turn out not to be needed is hashed first.
        let (mut sizes, mut repeated_sizes) = (BTreeSet::new(), BTreeSet::new());
        repeated_sizes.extend(
            files.iter().map(|file| file.size).filter(|size| *size > BATCH_BYTES && !sizes.insert(*size)),
        );
        let is_hashed_first = |at: &usize| {
            let file = &files[*at];
            content.base.is_some()
                || content.without.is_some()
                || !is_copied(at)
                || file.rewritten.is_some()
                || repeated_sizes.contains(&file.size)
        };
        let first = (0..files.len()).filter(is_hashed_first).collect();
        let mut sources = self.plan.read_sources(content.io, first, None).await?;

        let known =
            |at: usize| files[at].rewritten.as_ref().map(|rewritten| rewritten.summary).or(sources[at]);
        let contents = (0..files.len()).filter(is_copied).map(|at| (at, files[at].content(), known(at)));
        let contents = contents.collect();
        let written = content.add(contents).await?;
        for (at, summary) in written.into_iter().filter(|(at, _)| files[*at].rewritten.is_none()) {
            if *sources[at].get_or_insert(summary) != summary {
                return Err(changed_while_reading(&files[at].path).into());
            }
        }
        Ok(sources)
    }

    /// Adds the files that are imported.
    async fn import(&mut self, content: &mut ContentWriter<'_>, is_measured: bool) -> Result<Imported> {
        let (imports, mut all) = (&self.imports, Imported::default());
        let is_chosen = |path| imports.is_imported(path) || is_measured && costs::is_drawn(imports, path);
        let chosen = self.plan.files.iter().enumerate().filter(|(_, file)| is_chosen(&file.path));
        let chosen = Vec::from_iter(chosen.map(|(at, file)| (at, file.path.clone())));
        if chosen.is_empty() {
            return Ok(all);
        }
        let mode = if is_measured { Mode::PackAndMeasure } else { Mode::Pack };
        let mut pipeline = Pipeline::new(content.io, imports, chosen, mode).await;
        while let Some(files) = pipeline.next(&mut self.problems).await? {
            let mut results = Vec::new();
            for file in files {
                all.costs.extend(file.costs.map(|costs| (self.plan.files[file.number].path.clone(), costs)));
                let Some(imported) = file.imported else { continue };
                if imported.store {
                    content.stored.insert(file.number);
                }
                results.push((file.number, imported.bytes));
                // Which files come together depends on timing, and a patch's version on what its first batch holds.
                if content.base.is_some() {
                    all.summaries.extend(content.add_bytes(std::mem::take(&mut results)).await?);
                }
            }
            all.summaries.extend(content.add_bytes(results).await?);
        }
        all.cache = pipeline.finish(&mut self.problems).await?;
        self.problems = Error::unless_clean(std::mem::take(&mut self.problems))?;
        Ok(all)
    }
}
