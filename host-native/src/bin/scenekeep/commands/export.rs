use std::path::PathBuf;

use indicatif::HumanBytes;
use serde_json::json;

use super::Context;
use super::package::Bases;
use super::pipes::{file_only, is_stream};
use crate::outcome::{Outcome, counted};
use crate::print::plain;

#[derive(clap::Args)]
pub struct Collect {
    /// A plan, a document, a model or a project's folder
    source: PathBuf,
}

#[derive(clap::Args)]
pub struct Export {
    /// A plan, a document, a model or a project's folder
    source: PathBuf,
    /// The folder to make, or a name that ends in .zip; it must not exist
    #[arg(value_parser = file_only)]
    dest: PathBuf,
}

#[derive(clap::Args)]
pub struct Verify {
    /// The folder that `export` wrote, or a package, or - for one on standard input
    #[arg(value_name = "DEST|PACK")]
    dest: PathBuf,
    #[command(flatten)]
    bases: Bases,
}

impl Collect {
    pub fn run(&self, Context { mut disk, options }: Context) -> Outcome {
        disk.collect(&self.source, options).map_or_else(Outcome::from, |collected| {
            Outcome::new(collected.problems, collected.manifest.to_json())
                .with("manifest", json!(collected.manifest))
        })
    }
}

impl Export {
    pub fn run(&self, Context { mut disk, options }: Context) -> Outcome {
        disk.export(&self.source, &self.dest, options).map_or_else(Outcome::from, |exported| {
            let (count, size) =
                (exported.manifest.files.len(), exported.manifest.files.iter().map(|file| file.size).sum());
            let text = format!(
                "Exported {} ({}) to {}.\n",
                counted(count, "file"),
                HumanBytes(size),
                plain(&self.dest.to_string_lossy())
            );
            Outcome::new(exported.problems, text).with("files", json!(count)).with("size", json!(size))
        })
    }
}

impl Verify {
    pub fn run(&self, Context { mut disk, options }: Context) -> Outcome {
        let is_named_so = self.dest.extension().is_some_and(|it| it == "skpack") && !self.dest.is_dir();
        if !(is_named_so || is_stream(&self.dest) || self.dest.is_file() || !self.bases.is_empty()) {
            return Outcome::of_report("Verified", disk.verify(&self.dest, options));
        }
        self.bases.below(&self.dest).map_or_else(Outcome::from, |packages| {
            Outcome::of_report("Verified", disk.run(scenekeep::package::verify(packages, options)))
        })
    }
}
