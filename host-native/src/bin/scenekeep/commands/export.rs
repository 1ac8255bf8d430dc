use std::path::PathBuf;

use indicatif::HumanBytes;
use scenekeep_core::api::{CollectResult, ExportResult};

use super::Context;
use super::package::Bases;
use super::pipes::{file_only, is_stream};
use crate::outcome::{Outcome, counted};
use crate::print::plain;

#[derive(clap::Args)]
pub struct Collect {
    /// A plan, a document, a model or a project's folder [default: the current project]
    #[arg(default_value = super::source::OMITTED, hide_default_value = true, value_parser = super::source::parser())]
    pub(super) source: PathBuf,
}

#[derive(clap::Args)]
#[command(allow_missing_positional = true)]
pub struct Export {
    /// A plan, a document, a model or a project's folder [default: the current project]
    #[arg(default_value = super::source::OMITTED, hide_default_value = true, value_parser = super::source::parser())]
    pub(super) source: PathBuf,
    /// The folder to make, or a name that ends in .zip; it must not exist
    #[arg(value_parser = file_only)]
    pub(super) dest: PathBuf,
}

#[derive(clap::Args)]
pub struct Verify {
    /// The folder or zip that `export` wrote, or a package, or - for one on standard input
    #[arg(value_name = "DEST|PACK")]
    dest: PathBuf,
    #[command(flatten)]
    bases: Bases,
}

impl Collect {
    pub fn run(&self, Context { mut disk, options }: Context) -> Outcome {
        disk.collect(&self.source, options).map_or_else(Outcome::from, |collected| {
            let result = CollectResult::from(collected.manifest);
            Outcome::new(collected.problems, &result.text).with(result)
        })
    }
}

impl Export {
    pub fn run(&self, Context { mut disk, options }: Context) -> Outcome {
        disk.export(&self.source, &self.dest, options).map_or_else(Outcome::from, |exported| {
            let result = ExportResult::from(&exported.manifest);
            let text = format!(
                "Exported {} ({}) to {}.\n",
                counted(result.files, "file"),
                HumanBytes(result.size),
                plain(&self.dest.to_string_lossy())
            );
            Outcome::new(exported.problems, text).with(result)
        })
    }
}

impl Verify {
    fn is_for_package(&self) -> bool {
        let has_suffix =
            self.dest.extension().is_some_and(|suffix| suffix == "skpack") && !self.dest.is_dir();
        has_suffix || is_stream(&self.dest) || self.dest.is_file() || !self.bases.is_empty()
    }

    pub fn run(&self, Context { mut disk, options }: Context) -> Outcome {
        if !self.is_for_package() {
            return Outcome::of_report("Verified", disk.verify(&self.dest, options));
        }
        self.bases.below(&self.dest).map_or_else(Outcome::from, |packages| {
            Outcome::of_report(
                "Verified",
                disk.run(scenekeep_core::check::verify_packages(packages, options)),
            )
        })
    }
}
