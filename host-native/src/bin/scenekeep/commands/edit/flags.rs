//! The everyday edits, which need no envelope.

use std::path::PathBuf;

use scenekeep::json::{Json, Pointer};
use scenekeep::{Code, Problem, Result, Workspace, host_path};

use crate::print::plain;

#[derive(clap::Args)]
#[group(id = "flags", multiple = true, conflicts_with = "edits")]
pub struct Flags {
    /// Place a model or a prefab as a new entity, or give an entity a material, a sound or a script
    #[arg(long, value_name = "FILE")]
    place: Option<PathBuf>,
    /// The entity to edit, or the id for a new one [default: a new one named after the placed file]
    #[arg(long, value_name = "ID")]
    entity: Option<String>,
    /// Put the entity here, relative to its parent
    #[arg(long, value_name = "X,Y,Z", value_parser = translation, allow_hyphen_values = true)]
    at: Option<Json>,
    /// Make the entity a child of this one
    #[arg(long, value_name = "ID")]
    parent: Option<String>,
    /// Set a value of the entity, or else of the document. VALUE is JSON, or else a string
    #[arg(long, value_name = "POINTER=VALUE", value_parser = assignment)]
    set: Vec<(Pointer, Json)>,
    /// Give the entity another id. Its children follow, and so do the overrides of it in every document
    #[arg(long, value_name = "NEW_ID", requires = "entity")]
    rename: Option<String>,
    /// Remove the entity and all that are below it
    #[arg(long, requires = "entity", conflicts_with_all = ["place", "at", "parent", "set", "rename"])]
    remove: bool,
}

fn translation(text: &str) -> Result<Json, String> {
    let numbers =
        text.split(',').map(|number| number.trim().parse().ok().filter(|number: &f64| number.is_finite()));
    match numbers.collect::<Option<Vec<_>>>().as_deref() {
        Some([x, y, z]) => Json::parse(format!("[{x}, {y}, {z}]")).map_err(|problem| problem.message.clone()),
        _ => Err("give three numbers, as in 4,0,-2.5".into()),
    }
}

fn assignment(text: &str) -> Result<(Pointer, Json), String> {
    let (pointer, value) = text.split_once('=').ok_or("give a pointer and a value, as in /name=Gate")?;
    // Git's shell on Windows takes a word that starts with `/` for a path.
    let pointer = Pointer::parse(&format!("/{}", pointer.strip_prefix('/').unwrap_or(pointer)));
    let value = match Json::parse(value) {
        Err(_) if !value.starts_with(['[', '{', '"']) => Ok(Json::string(value)),
        parsed => parsed,
    };
    pointer.and_then(|pointer| Ok((pointer, value?))).map_err(|problem| problem.message.clone())
}

impl Flags {
    /// What is wrong with the command line, if anything is.
    pub fn misuse(&self) -> Option<Problem> {
        let needs_entity = self.at.is_some() || self.parent.is_some();
        (needs_entity && self.entity.is_none() && self.place.is_none()).then(|| {
            Problem::error(
                Code::Malformed,
                "`--at` and `--parent` need an entity",
                "Give `--entity` or `--place`.",
            )
        })
    }

    /// Stages the edits. It returns their warnings, and a line that names any entity which got a file.
    pub fn stage(&self, workspace: &mut Workspace) -> Result<(Vec<Problem>, String)> {
        let (document, mut entity) = (workspace.opened().clone(), self.entity.clone());
        let (mut problems, mut text) = (Vec::new(), String::new());
        if let Some(file) = &self.place {
            let path = host_path(file)?.inside(workspace.graph().root().folder()).ok_or_else(|| {
                let hint = "Run `scenekeep import` on it, and place the copy.";
                Problem::error(Code::OutsideRoot, "it is outside the project", hint).in_file(file.display())
            })?;
            let (id, revised) = workspace.place(&document, &path, entity.as_deref())?;
            text = plain(&format!("Placed {path} on the entity `{id}`")) + "\n";
            problems.extend(revised.problems);
            entity = Some(id);
        }
        let at =
            self.at.clone().map(|at| (Pointer::from_iter(["components", "transform", "translation"]), at));
        let parent = self.parent.as_deref().map(|id| (Pointer::root().child("parent"), Json::string(id)));
        for (pointer, value) in parent.into_iter().chain(at).chain(self.set.iter().cloned()) {
            let transaction = workspace.setting_value(&document, entity.as_deref(), &pointer, value)?;
            problems.extend(workspace.edit(transaction)?.problems);
        }
        if let (Some(id), Some(new_id)) = (&entity, &self.rename) {
            problems.extend(workspace.rename_entity(&document, id, new_id)?.problems);
        }
        if let Some(id) = entity.filter(|_| self.remove) {
            let transaction = workspace.removing_entity(&document, &id)?;
            problems.extend(workspace.edit(transaction)?.problems);
        }
        Ok((problems, text))
    }
}
