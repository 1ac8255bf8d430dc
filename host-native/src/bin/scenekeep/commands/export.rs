use std::path::PathBuf;

use indicatif::HumanBytes;
use serde_json::json;

use super::Context;
use crate::outcome::{Outcome, counted};
use crate::print::plain;

#[derive(clap::Args)]
pub struct Check {
    /// A plan, a document, a model or a project's folder
    source: PathBuf,
}

#[derive(clap::Args)]
pub struct Collect {
    /// A plan, a document, a model or a project's folder
    source: PathBuf,
}

#[derive(clap::Args)]
pub struct Export {
    /// A plan, a document, a model or a project's folder
    source: PathBuf,
    /// The folder to make, which must not exist
    dest: PathBuf,
}

#[derive(clap::Args)]
pub struct Verify {
    /// The folder that `export` wrote
    dest: PathBuf,
}

impl Check {
    pub fn run(&self, Context { mut disk, options }: Context) -> Outcome {
        Outcome::of_report("Checked", disk.check(&self.source, options))
    }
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
            Outcome::new(exported.problems, text).with("files", json!(count)).with("bytes", json!(size))
        })
    }
}

impl Verify {
    pub fn run(&self, Context { mut disk, options }: Context) -> Outcome {
        Outcome::of_report("Verified", disk.verify(&self.dest, options))
    }
}
