use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use scenekeep::save::SaveError;
use scenekeep::{Code, Options, Problem, Workspace, data_folder};
use scenekeep_core::api::PlayResult;

use super::{Context, source};
use crate::outcome::Outcome;
use crate::progress::Watch;

#[derive(clap::Args)]
pub struct Play {
    /// The world to play, or a project's folder for its default level [default: the current project]
    #[arg(default_value = source::OMITTED, hide_default_value = true, value_parser = source::parser())]
    pub(super) world: PathBuf,
    /// The folder for engine.log [default: Scenekeep's data folder]
    #[arg(long, value_name = "DIR")]
    logs: Option<PathBuf>,
    /// The program and its arguments. It starts in the copy, where $SCENEKEEP_WORLD is the world
    #[arg(last = true, required = true)]
    program: Vec<OsString>,
}

impl Play {
    fn level(&self, options: &Options) -> Result<PathBuf, SaveError> {
        if !self.world.is_dir() {
            return Ok(self.world.clone());
        }
        let project = Workspace::open_project(&self.world, options.clone())?;
        let level = project.default_level().ok_or_else(|| {
            let hint = "Name the world to play, or set the descriptor's `defaultLevel`.";
            Problem::error(Code::MissingFile, "the project has no default level", hint)
                .in_file(project.opened())
        })?;
        Ok(project.folder().join(level.as_str()))
    }

    pub fn run(&self, context: Context, watch: &Watch, json: bool) -> Outcome {
        self.attempt(context, watch, json).unwrap_or_else(Outcome::from)
    }

    fn attempt(
        &self,
        Context { disk, options }: Context,
        watch: &Watch,
        json: bool,
    ) -> Result<Outcome, SaveError> {
        // `./game` is where the user sees it, not in the copy.
        let name = Path::new(&self.program[0]);
        let mut program = Command::new(
            std::path::absolute(name)
                .ok()
                .filter(|_| name.components().count() > 1)
                .as_deref()
                .unwrap_or(name),
        );
        program.args(&self.program[1..]);
        if json {
            // Standard output holds the one object and nothing else.
            program.stdout(std::io::stderr());
        }
        let logs = self.logs.clone().unwrap_or_else(|| data_folder("scenekeep"));
        let mut playing = Workspace::open_on(disk, self.level(&options)?, options)?.play(program, logs)?;
        watch.finish();
        let ended = loop {
            match playing.ended() {
                _ if watch.is_interrupted() => {
                    break Err(Problem::error(
                        Code::Cancelled,
                        "cancelled; the program was ended",
                        "Run it again.",
                    ));
                }
                Some(ended) => break ended,
                None => std::thread::sleep(Duration::from_millis(10)),
            }
        };
        let problems = playing.problems().iter().cloned().chain(ended.err()).collect();
        let result = PlayResult { revision: playing.revision(), log: playing.log().to_string_lossy().into() };
        Ok(Outcome::new(problems, "").with(result))
    }
}
