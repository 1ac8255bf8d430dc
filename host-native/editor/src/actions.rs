//! Everything that the user can do, and the call to Scenekeep that does it.

use std::path::{Path, PathBuf};

use eframe::egui::ViewportCommand;
use scenekeep::project::Scaffold;
use scenekeep::save::{Direction, Recovery};
use scenekeep::scene::{Format, Output, Settings};
use scenekeep::workspace::{Relocation, Side, Transaction};
use scenekeep::{Code, Disk, Options, Problem, ProjectPath, Result, Workspace, host_path};

use crate::Editor;
use crate::dialog::{Dialog, Question};
use crate::project::Project;

pub enum Action {
    Ask(Dialog),
    Cancel,
    New(PathBuf),
    Open(PathBuf),
    Recover(PathBuf, Direction),
    SaveAll,
    SaveAs(PathBuf),
    ExportProject(PathBuf),
    ExportScene { level: ProjectPath, file: PathBuf, replace: bool, accept_losses: bool },
    QuitUnsaved,
    Select(String),
    Examine(ProjectPath),
    Edit(Transaction),
    Undo,
    Redo,
    Relocate(Relocation),
    Resolve(ProjectPath, Side),
}

impl Editor {
    /// Carries an action out. What is refused has changed nothing, so all there is to do is to say why.
    pub(crate) fn act(&mut self, action: Action) {
        let asked = self.dialog.take();
        match (self.perform(action), asked) {
            (Ok(warnings), _) => self.toasts.problems(&warnings),
            (Err(error), Some(dialog)) => self.dialog = Some(dialog.with(error.into_problems())),
            (Err(error), None) => self.toasts.problems(error.problems()),
        }
    }

    /// Returns the warnings.
    fn perform(&mut self, action: Action) -> Result<Vec<Problem>> {
        match (action, &mut self.project) {
            (Action::Ask(dialog), _) => self.dialog = Some(dialog),
            (Action::New(folder), _) => {
                self.flush()?;
                let workspace = Workspace::new_project(folder, Scaffold::default(), Options::default())?;
                self.project = Some(Project::new(workspace, &self.context)?);
            }
            (Action::Open(folder), _) => return self.open(&folder),
            (Action::Recover(folder, direction), _) => return self.recover(&folder, direction),
            (Action::QuitUnsaved, _) => {
                self.is_quitting = true;
                self.context.send_viewport_cmd(ViewportCommand::Close);
            }
            (Action::Cancel, _) | (_, None) => {}

            (Action::Select(id), Some(project)) => project.selected = Some(id),
            (Action::Examine(path), Some(project)) => project.examined = Some(path),
            (Action::Edit(edit), Some(project)) => return Ok(project.workspace.edit(edit)?.problems),
            (Action::Undo, Some(project)) => return Ok(project.workspace.undo()?.problems),
            (Action::Redo, Some(project)) => return Ok(project.workspace.redo()?.problems),
            (Action::Relocate(how), Some(project)) => return Ok(project.workspace.relocate(how)?.problems),
            (Action::Resolve(path, side), Some(project)) => {
                return Ok(project.workspace.resolve(&path, side)?.problems);
            }

            (Action::SaveAll, Some(project)) => return Ok(project.workspace.save_all()?.problems().to_vec()),
            (Action::SaveAs(folder), Some(project)) => {
                let created = project.workspace.save_project_as(&folder)?;
                self.toasts.note(format!("You are now editing the copy in {}.", folder.display()));
                // The copy has another folder to watch, and its revisions start again.
                let copy = self.project.take().map(|old| Project::new(old.workspace, &self.context));
                self.project = copy.transpose()?;
                return Ok(created.problems);
            }
            (Action::ExportProject(destination), Some(project)) => {
                let exported = project.workspace.export(&ProjectPath::root(), &destination)?;
                let count = exported.manifest.files.len();
                self.toasts.note(format!("Exported {count} files to {}.", destination.display()));
                return Ok(exported.problems);
            }
            (Action::ExportScene { level, file, replace, accept_losses }, Some(project)) => {
                let (path, format) = (host_path(&file)?, format_of(&file)?);
                if !format.keeps_scene() && !accept_losses {
                    // A conversion that is not saved tells exactly what this level would lose.
                    let trial =
                        project.workspace.convert(&level, Output::Unsaved(path), Settings::new(format))?;
                    let question = Question::Losses { level, replace };
                    self.dialog = Some(Dialog::new(question, file.display()).with(trial.problems));
                    return Ok(Vec::new());
                }
                let output = if replace { Output::Overwrite(path) } else { Output::New(path) };
                let converted = project.workspace.convert(&level, output, Settings::new(format))?;
                self.toasts.note(format!("Exported {level} to {}.", file.display()));
                return Ok(if accept_losses { Vec::new() } else { converted.problems });
            }
        }
        Ok(Vec::new())
    }

    /// Saves what autosave has waiting. If that fails, the project must stay open.
    fn flush(&mut self) -> Result<()> {
        Ok(self.project.as_mut().map_or(Ok(()), |project| project.workspace.flush())?)
    }

    fn open(&mut self, folder: &Path) -> Result<Vec<Problem>> {
        self.flush()?;
        // With no direction, an interrupted save is left for the user to recover.
        let (workspace, mended) = match Workspace::open_project_mending(folder, None, Options::default()) {
            Err(failure) if failure.is_interrupted() => {
                let dialog = Dialog::new(Question::Recover, folder.display());
                self.dialog = Some(dialog.with(failure.error.into_problems()));
                return Ok(Vec::new());
            }
            opened => opened?,
        };
        mended.repaired.restored.into_iter().for_each(|restored| self.toasts.repair(restored.message));
        self.project = Some(Project::new(workspace, &self.context)?);
        Ok(mended.repaired.problems)
    }

    fn recover(&mut self, folder: &Path, direction: Direction) -> Result<Vec<Problem>> {
        let recovered = Disk::new().recover(folder, Some(direction), Options::default())?;
        self.toasts.note(match recovered.outcome {
            Recovery::Finished => "The interrupted save is finished.",
            Recovery::RolledBack => "The interrupted save is rolled back.",
            Recovery::Nothing => "No save was interrupted.",
            _ => "The files are as they were found. Both versions are set aside in .scenekeep.",
        });
        if let Some(project) = &mut self.project {
            // Recovery may have changed files under edits that are still unsaved.
            project.workspace.refresh()?;
        }
        Ok([recovered.problems, self.open(folder)?].concat())
    }
}

fn format_of(file: &Path) -> Result<Format, Problem> {
    Format::of_file_name(&file.to_string_lossy()).filter(|format| !format.is_document()).ok_or_else(|| {
        let hint = "End it with .glb, .gltf or .obj.";
        Problem::error(Code::Unsupported, "the name gives no format", hint).in_file(file.display())
    })
}
