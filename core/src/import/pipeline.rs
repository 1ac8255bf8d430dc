//! Imports many files side by side, and returns them in order. It reads ahead only as far as the memory allows.

use std::collections::{BTreeSet, VecDeque};

use super::cost::{Cost, Costs};
use super::texture::is_cookable;
use super::work::{self, Finish, Prepared, Work};
use super::{Imported, Imports, Source, targets};
use crate::hash::Digest;
use crate::job::Io;
use crate::model::or_in_file;
use crate::path::{ProjectPath, has_suffix};
use crate::problem::{Code, Problem, Result, has_errors, nearest};
use crate::task::{self, Counts, Output, Pending, Runner, Task};

/// No further file is begun while those that are not yet returned may need this much memory, or are this many.
const WINDOW_BYTES: u64 = 256 << 20;
const WINDOW_FILES: usize = 256;

/// What a [`Pipeline`] is run for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Pack,
    /// The same, and each file is measured too, whether or not it is imported.
    PackAndMeasure,
    /// Whatever would be cooked is only read, and is returned as it is.
    Check,
}

/// What came of one file.
pub(crate) struct Done {
    /// The number that it was given with.
    pub number: usize,
    pub imported: Option<Imported>,
    pub costs: Option<Costs>,
}

enum Stage {
    Preparing(Pending<Prepared>),
    /// It waits until there is room for its textures.
    Prepared(Vec<Task>, Finish),
    Encoding(Vec<Pending<Result<Output>>>, Finish),
    Last(Pending<Result<Output>>),
}

struct InFlight {
    number: usize,
    path: ProjectPath,
    /// `None` if it can't be read.
    source: Option<Source>,
    /// `None` if it is only measured.
    stage: Option<Stage>,
    /// That of a whole model.
    key: Option<Digest>,
    /// What its work needs, and what that of its textures does.
    memory: (u64, u64),
    /// For a model that is not cooked.
    cost: Option<Pending<Option<Cost>>>,
}

impl InFlight {
    fn output(&self) -> Option<Result<Output>> {
        if let Some(Stage::Last(output)) = &self.stage { output.get() } else { None }
    }

    fn is_done(&self) -> bool {
        (self.stage.is_none() || self.output().is_some()) && self.cost.as_ref().is_none_or(Pending::is_ready)
    }

    /// The most memory that it holds from now on.
    fn held(&self) -> u64 {
        let work = match self.output() {
            Some(output) => output.map_or(0, |output| output.bytes.len() as u64),
            None => self.memory.0.saturating_add(self.memory.1),
        };
        work.saturating_add(self.source.as_ref().map_or(0, Source::size))
    }

    fn fraction(&self) -> f64 {
        match &self.stage {
            Some(Stage::Encoding(textures, _)) => {
                0.1 + 0.8 * textures.iter().map(Pending::fraction).sum::<f64>() / textures.len().max(1) as f64
            }
            Some(Stage::Last(output)) if self.memory.1 > 0 => output.fraction().max(0.9),
            Some(Stage::Last(output)) => output.fraction(),
            _ => 0.0,
        }
    }
}

/// Call [`next`](Self::next) until it returns nothing, and then [`finish`](Self::finish).
pub(crate) struct Pipeline<'a> {
    io: &'a Io,
    imports: &'a Imports,
    mode: Mode,
    runner: Runner,
    waiting: VecDeque<(usize, ProjectPath)>,
    window: VecDeque<InFlight>,
    total: usize,
    /// The clips that are to be kept, and those that the models have.
    wanted_clips: BTreeSet<String>,
    found_clips: BTreeSet<String>,
}

impl<'a> Pipeline<'a> {
    pub async fn new(io: &'a Io, imports: &'a Imports, files: Vec<(usize, ProjectPath)>, mode: Mode) -> Self {
        let (runner, total) = (Runner::new(io).await, files.len());
        let (window, wanted_clips, found_clips) = Default::default();
        Self { io, imports, mode, runner, waiting: files.into(), window, total, wanted_clips, found_clips }
    }

    /// Returns the next few files. One that fails only adds to `problems`, so that every failure is reported in one run.
    pub async fn next(&mut self, problems: &mut Vec<Problem>) -> Result<Option<Vec<Done>>, Problem> {
        loop {
            let begun: f64 = self.window.iter().map(InFlight::fraction).sum();
            let returned = self.total - self.waiting.len() - self.window.len();
            self.runner.report((returned as f64 + begun) / self.total.max(1) as f64);
            self.advance().await?;
            self.begin_more().await?;
            let ready = self.window.iter().take_while(|file| file.is_done()).count();
            if self.window.is_empty() {
                return Ok(None);
            }
            if ready > 0 {
                let ready = Vec::from_iter(self.window.drain(..ready));
                return Ok(Some(ready.into_iter().map(|file| self.conclude(file, problems)).collect()));
            }
            self.runner.step().await?;
        }
    }

    /// Returns the counts. It adds a note if the cache has failed, and an error for each clip to keep that no model has.
    pub async fn finish(self, problems: &mut Vec<Problem>) -> Result<Counts, Problem> {
        let (counts, note) = self.runner.finish().await?;
        // A model that has failed may be the one with the clip.
        if !has_errors(problems) {
            problems.extend(self.wanted_clips.difference(&self.found_clips).map(|name| {
                let hint = match nearest(name, self.found_clips.iter().map(String::as_str)) {
                    Some(near) => format!("Did you mean `{near}`?"),
                    None => "Remove it from the clips to keep.".into(),
                };
                Problem::error(Code::Malformed, format!("no model that is cooked has a clip `{name}`"), hint)
            }));
        }
        problems.extend(note);
        Ok(counts)
    }

    async fn begin_more(&mut self) -> Result<(), Problem> {
        let (mut held, mut begun) =
            (self.window.iter().map(InFlight::held).fold(0, u64::saturating_add), Vec::new());
        while held < WINDOW_BYTES
            && self.window.len() + begun.len() < WINDOW_FILES
            && let Some((number, path)) = self.waiting.pop_front()
        {
            self.io.check_cancelled()?;
            let (file, work) = self.begin(number, path).await?;
            held = held.saturating_add(file.held());
            begun.push((file, work));
        }
        let wanted = begun.iter().filter_map(|(_, work)| match work.as_ref()? {
            Work::Task(Task { key, memory, .. }) | Work::Cook { key, memory, .. } => Some(((*key)?, *memory)),
        });
        let wanted = Vec::from_iter(wanted);
        self.runner.look_up(wanted).await?;
        for (mut file, work) in begun {
            match work {
                Some(Work::Task(task)) => file.stage = Some(Stage::Last(self.runner.start(task))),
                Some(Work::Cook { key, memory, prepare }) => {
                    let known = key.and_then(|key| self.runner.known(key)).map(Stage::Last);
                    let start = || Stage::Preparing(self.runner.spawn(memory, |_| prepare()));
                    (file.key, file.stage) = (key, Some(known.unwrap_or_else(start)));
                }
                None => {}
            }
            self.window.push_back(file);
        }
        Ok(())
    }

    /// Reads a file, and returns the work of importing it, which has yet to be started.
    async fn begin(&mut self, number: usize, path: ProjectPath) -> Result<(InFlight, Option<Work>), Problem> {
        let (source, choice) = (self.imports.source(self.io, &path).await, self.imports.choice(&path));
        let is_check = self.mode == Mode::Check;
        let work = match (choice, &source) {
            (None, _) => None,
            (Some(_), Err(error)) => Some(Err(error.clone())),
            // A scene has to be built before its key is known.
            (Some(choice), Ok(source)) if self.imports.is_scene(&path) => {
                let (choice, source) = (choice.clone(), source.clone());
                Some(task::background(self.io, move || work::plan(&choice, &source, is_check)).await?)
            }
            (Some(choice), Ok(source)) => Some(work::plan(choice, source, is_check)),
        };
        let mut file = InFlight {
            number,
            path,
            source: source.ok(),
            stage: None,
            key: None,
            memory: (0, 0),
            cost: None,
        };
        let work = work.transpose().unwrap_or_else(|error| {
            file.stage = Some(Stage::Last(Pending::ready(Err(error))));
            None
        });
        if let Some(Work::Task(Task { memory, .. }) | Work::Cook { memory, .. }) = &work {
            file.memory.0 = *memory;
        }
        let is_measured_apart = self.mode == Mode::PackAndMeasure
            && targets::is_model(&file.path)
            && !matches!(work, Some(Work::Cook { .. }));
        if let Some(source) = file.source.clone().filter(|_| is_measured_apart) {
            file.cost = Some(self.runner.spawn(work::memory_for(&source), move |_| work::measure(&source)));
        }
        Ok((file, work))
    }

    /// Moves each model on whose last stage has ended.
    async fn advance(&mut self) -> Result<(), Problem> {
        let mut ahead = 0u64;
        for file in &mut self.window {
            if let Some(Stage::Preparing(pending)) = &file.stage
                && let Some(prepared) = pending.take()
            {
                file.stage = Some(match prepared {
                    Ok((tasks, finish)) => {
                        file.memory.1 = tasks.iter().map(|task| task.memory).fold(0, u64::saturating_add);
                        Stage::Prepared(tasks, finish)
                    }
                    Err(error) => Stage::Last(Pending::ready(Err(error))),
                });
            }
            file.stage = match file.stage.take() {
                Some(Stage::Prepared(tasks, finish)) if ahead < WINDOW_BYTES => {
                    Some(Stage::Encoding(self.runner.submit(tasks).await?, finish))
                }
                other => other,
            };
            file.stage = match file.stage.take() {
                Some(Stage::Encoding(textures, finish)) if textures.iter().all(Pending::is_ready) => {
                    let outputs = Vec::from_iter(textures.iter().filter_map(Pending::get));
                    let size: u64 = outputs.iter().flatten().map(|output| output.bytes.len() as u64).sum();
                    let (key, memory) = (file.key, file.memory.0 + 2 * size);
                    Some(Stage::Last(self.runner.start(Task {
                        key,
                        memory,
                        work: Box::new(|_| finish(outputs)),
                    })))
                }
                other => other,
            };
            ahead = ahead.saturating_add(file.held());
        }
        Ok(())
    }

    fn conclude(&mut self, file: InFlight, problems: &mut Vec<Problem>) -> Done {
        let mut done = Done { number: file.number, imported: None, costs: None };
        let result = file.output().map(|output| {
            let (output, choice) = (output?, self.imports.choice(&file.path));
            let (choice, source) =
                choice.zip(file.source.as_ref()).expect("a result has a source and an importer");
            work::finish(choice, source, output)
        });
        let own = match result {
            Some(Ok((mut imported, costs))) => {
                let own = std::mem::take(&mut imported.problems);
                (done.imported, done.costs) = (Some(imported), costs);
                own
            }
            Some(Err(error)) => error.into_problems(),
            None => Vec::new(),
        };
        problems.extend(own.into_iter().map(|problem| or_in_file(problem, &file.path)));
        if let (Some([before, _]), Some(source)) = (&done.costs, &file.source) {
            let own = self.imports.choice(&file.path).and_then(|choice| choice.cook.as_ref()?.clips.as_ref());
            let held = source.overrides.values().filter_map(|held| held.cook.clips.as_ref());
            self.wanted_clips.extend(held.chain(own).flatten().cloned());
            self.found_clips.extend(before.clips.iter().cloned());
        }
        let measure = || match &file.cost {
            Some(cost) => cost.take()?.map(|cost| [cost.clone(), cost]),
            None => {
                let is_image = is_cookable(&file.path) || has_suffix(file.path.name(), ".ktx2");
                let source = file.source.as_ref().filter(|_| is_image)?.bytes();
                let stored = done.imported.as_ref().map_or(source, |imported| &imported.bytes);
                Some([Cost::of_image(source)?, Cost::of_image(stored)?])
            }
        };
        if self.mode == Mode::PackAndMeasure && done.costs.is_none() {
            done.costs = measure();
        }
        done
    }
}
