//! Packing a project.

use std::collections::{BTreeMap, BTreeSet};

use super::builder::{self, Builder};
use super::describe::{describe, rules_of};
use super::pour::Pour;
use super::shelf::Shelf;
use super::{Packed, Settings};
use crate::export::{Content, ExportPlan, Outlet, Output, PORTION, changed};
use crate::graph::Options;
use crate::hash::Entropy;
use crate::import::Imports;
use crate::job::{Io, Stage, Step, Summary};
use crate::parallel;
use crate::path::{HostPath, has_suffix};
use crate::problem::{self, Code, Error, Problem, Result, make_strict};
use crate::save::ReadLock;

/// How many files are imported side by side, at most.
const IMPORTS: usize = 8;

/// Packs what an export of `source` would hold, after its plan's `import` rules. One project always gives the same
/// bytes. If it fails, a file that was to be replaced is as it was, and nothing is left beside it.
///
/// ```
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::package::{Output, Reader, Settings, pack};
/// use scenekeep_core::{Entropy, HostPath, Limits, Options};
///
/// let mut host = MemoryHost::from_iter([
///     ("/kit/gate.gltf", r#"{"asset": {"version": "2.0"}, "buffers": [{"uri": "gate.bin"}]}"#),
///     ("/kit/gate.bin", "…"),
/// ]);
/// let (source, output) = (HostPath::new("/kit/gate.gltf"), Output::New(HostPath::new("/gate.skpack")));
/// pack(source, output, Settings::default(), Options::default(), Entropy([7; 16])).run(&mut host)?;
/// let reader = Reader::new("gate.skpack", host.get("/gate.skpack").unwrap().clone(), Limits::default())?;
/// assert_eq!(reader.read("gate.bin")?, "…");
/// # Ok::<(), scenekeep_core::Error>(())
/// ```
pub fn pack(
    source: HostPath,
    output: Output,
    settings: Settings,
    options: Options,
    entropy: Entropy,
) -> Step<Result<Packed>> {
    Step::start(async move |io| {
        if let Output::New(file) | Output::Overwrite(file) = &output
            && has_suffix(file.name(), ".zip")
        {
            let hint = "Name it .skpack, or make a zip with `scenekeep export`.";
            return Err(Problem::error(Code::Unsupported, "a package is not a zip", hint)
                .in_file(file)
                .into());
        }
        let plan = ExportPlan::make(&io, &source, &options, false).await?;
        let ((rules, listed), files) =
            (plan.rules(), plan.files().iter().map(|file| file.path.clone()).collect());
        let imports = Imports::new(plan.graph(), &files, listed, rules, &settings.importers);
        drop(files);
        let problems = settled([plan.problems(), imports.problems()].concat(), &options)?;
        let mut outlet = Outlet::new(&io, output, entropy).await;
        let mut packing = Packing { plan: &plan, imports, options, problems };
        let packed = packing.run(&io, settings, &mut outlet).await;
        outlet.close().await;
        packed.map_err(|error| error.and(packing.problems))
    })
}

fn settled(mut problems: Vec<Problem>, options: &Options) -> Result<Vec<Problem>> {
    if options.strict {
        make_strict(&mut problems);
    }
    problem::sort(&mut problems);
    Error::unless_clean(problems)
}

fn prefix_of(settings: &Settings, base: Option<&Shelf>) -> Result<String, Problem> {
    let inherited = base.map(|base| base.stack.prefix());
    let prefix = builder::prefix(settings.prefix.as_deref().or(inherited).unwrap_or_default())?;
    match base.filter(|base| base.stack.prefix() != prefix) {
        None => Ok(prefix),
        Some(Shelf { stack, .. }) => {
            let message =
                format!("its prefix is `{}`, so a patch for it can't have `{prefix}`", stack.prefix());
            Err(Problem::error(Code::Conflict, message, "Leave the prefix out.").in_file(stack.top().name()))
        }
    }
}

struct Packing<'a> {
    plan: &'a ExportPlan,
    imports: Imports,
    options: Options,
    problems: Vec<Problem>,
}

impl Packing<'_> {
    async fn run(&mut self, io: &Io, settings: Settings, outlet: &mut Outlet) -> Result<Packed> {
        let (plan, root) = (self.plan, self.plan.graph().root());
        let base = match settings.bases.is_empty() {
            true => None,
            false => Some(Shelf::open(io, settings.bases.clone(), root.limits).await?),
        };
        let builder =
            Builder::new(prefix_of(&settings, base.as_ref())?, base.as_ref().map(|it| it.stack.clone()));
        let mut inputs = plan.inputs();
        inputs.extend(settings.bases.iter().map(|base| base.path().clone()));
        outlet.spare(&inputs).await?;
        outlet.begin().await?;

        let descriptions = describe(plan, &self.imports);
        let mut pour = Pour {
            io,
            outlet,
            builder,
            base: base.as_ref(),
            store: settings.store,
            stored: Default::default(),
            descriptions: &descriptions,
        };
        let lock = ReadLock::take(io, &root.folder).await?;
        let sources = self.copy(&mut pour).await?;
        let imported = self.import(&mut pour).await?;
        let mut manifest = plan.confirm(io, lock, sources).await?;
        for (at, summary) in imported {
            let file = &mut manifest.files[at];
            (file.size, file.sha256) = (summary.size, summary.digest);
            file.dependencies = descriptions[at].dependencies.clone();
            file.resolved.retain(|_, path| file.dependencies.contains(path));
        }
        manifest.files.retain(|file| !self.imports.is_left_out(&file.path));
        pour.add_bytes(vec![(plan.files().len(), manifest.to_json().into())]).await?;

        let (footer, rest) = pour.builder.finish(&rules_of(&manifest))?;
        footer.allow(&root.limits)?;
        self.problems = settled(std::mem::take(&mut self.problems), &self.options)?;
        outlet.put(rest);
        outlet.publish().await?;
        Ok(Packed {
            files: footer.census.files,
            content_size: footer.census.total,
            size: outlet.size,
            build: footer.build,
            base: footer.base,
            inputs,
            problems: std::mem::take(&mut self.problems),
        })
    }

    /// Adds the files that are not imported, and gives the summary of every source.
    async fn copy(&self, pour: &mut Pour<'_>) -> Result<Vec<Option<Summary>>> {
        let files = self.plan.files();
        let is_copied = |at: &usize| {
            self.imports.importer(&files[*at].path).is_none() && !self.imports.is_left_out(&files[*at].path)
        };
        // Most files are hashed as they are packed. One that may turn out not to be needed is hashed first.
        let (mut sizes, mut twins) = (BTreeSet::new(), BTreeSet::new());
        twins.extend(
            files.iter().map(|file| file.size).filter(|size| *size > PORTION && !sizes.insert(*size)),
        );
        let is_hashed_first = |at: &usize| {
            let file = &files[*at];
            pour.base.is_some() || !is_copied(at) || file.rewritten.is_some() || twins.contains(&file.size)
        };
        let first = (0..files.len()).filter(is_hashed_first).collect();
        let mut sources = self.plan.read_sources(pour.io, first, None).await?;

        let known = |at: usize| files[at].rewritten.as_deref().map(Summary::of).or(sources[at]);
        let contents = (0..files.len()).filter(is_copied).map(|at| (at, Content::of(&files[at]), known(at)));
        let contents = contents.collect();
        let poured = pour.add(contents).await?;
        for (at, summary) in poured.into_iter().filter(|(at, _)| files[*at].rewritten.is_none()) {
            if *sources[at].get_or_insert(summary) != summary {
                return Err(changed(&files[at]).into());
            }
        }
        Ok(sources)
    }

    /// Adds the files that are imported, and gives the summary of each result.
    async fn import(&mut self, pour: &mut Pour<'_>) -> Result<BTreeMap<usize, Summary>> {
        let (files, imports, io) = (self.plan.files(), &self.imports, pour.io);
        let chosen: Vec<_> =
            (0..files.len()).filter(|at| imports.importer(&files[*at].path).is_some()).collect();
        let (mut rest, mut summaries) = (&chosen[..], BTreeMap::new());
        while !rest.is_empty() {
            io.go_on()?;
            io.report(Stage::Reading, (chosen.len() - rest.len()) as u64, chosen.len() as u64);
            let (mut sources, mut held) = (Vec::new(), 0);
            while let Some(&at) =
                (held < PORTION && sources.len() < IMPORTS).then(|| rest.split_off_first()).flatten()
            {
                let source = imports.source(io, &files[at].path).await;
                held +=
                    source.iter().flat_map(|it| it.files().values()).map(|it| it.len() as u64).sum::<u64>();
                sources.push((at, source));
            }
            let mut results = Vec::new();
            for (at, result) in parallel::map(sources, |(at, it)| (at, it.and_then(|it| imports.import(&it))))
            {
                match result {
                    Ok(imported) => {
                        self.problems.extend(imported.problems);
                        pour.stored.extend(imported.store.then_some(at));
                        results.push((at, imported.bytes));
                    }
                    // The rest are still imported, so that every failure is told in one run.
                    Err(error) => self.problems.extend(error.into_problems()),
                }
            }
            summaries.extend(pour.add_bytes(results).await?);
        }
        self.problems = Error::unless_clean(std::mem::take(&mut self.problems))?;
        Ok(summaries)
    }
}
