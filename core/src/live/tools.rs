//! The methods that read a project and make something of it. They need no workspace, and see an open one's edits.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::call::{Answer, Call, Method, method};
use super::fault::{Fault, Rejection};
use super::object::Object;
use crate::export::{self, Inquiry, Report};
use crate::graph::Options;
use crate::job::{EntryKind, Step};
use crate::package;
use crate::path::HostPath;
use crate::scene::{self, Format, Input, Output, Settings};

pub(super) const METHODS: &[Method] = &[
    method!("check" Look ["source", "root", "strict"] check),
    method!("collect" Open ["source", "root", "strict"] collect),
    method!("convert" Open
        ["source", "root", "strict", "bytes", "destination", "name", "to", "record", "keepGoing", "overwrite"] convert),
];

/// Those that a [minimal](super::Session::minimal) session lacks.
pub(super) const FURTHER_METHODS: &[Method] = &[
    method!("export" Open ["source", "root", "strict", "destination"] export),
    method!("deps" Look ["source", "root", "users", "why", "unused", "dot"] deps),
    method!("verify" Look ["source", "root", "strict", "bases"] verify),
];

impl Call {
    /// The source, which is the project unless one is given, and the options to read it with.
    pub fn source(&self) -> Result<(HostPath, Options), Fault> {
        let source = self.root().join(&self.text("source")?.unwrap_or_default());
        let (mut options, workspace) = {
            let state = self.state();
            (state.options.clone(), state.workspace.clone())
        };
        // With no descriptor to mark it, only the workspace knows how far up its root is.
        let is_unmarked = workspace.is_some_and(|it| it.graph().root().descriptor().is_none());
        if self.param("root").is_some() {
            options = options.root(self.place("root")?);
        } else if is_unmarked && source.inside(&self.root()).is_some() {
            options = self.options();
        }
        let strict = self.flag("strict")?.unwrap_or(options.strict);
        Ok((source, options.strict(strict)))
    }

    /// Runs a job that sees the unsaved edits in place of their files.
    pub async fn run_on_edits<T: Send + 'static>(&self, job: Step<T>) -> T {
        let edited = self.state().workspace.clone().filter(|it| !it.dirty().is_empty());
        self.run(match edited {
            Some(workspace) => workspace.overlay(job),
            None => job,
        })
        .await
    }

    /// Whether an output may replace a file. In the project, that is an edit.
    pub fn may_overwrite(&self, destination: &HostPath) -> Result<bool, Fault> {
        let overwrite = self.is("overwrite")?;
        let is_edited = self.state().workspace.is_some() && destination.inside(&self.root()).is_some();
        if overwrite && is_edited {
            self.require_claim()?;
        }
        Ok(overwrite)
    }
}

fn reported(report: &Report) -> Object {
    Object::outcome(&report.problems).with("files", &report.files)
}

async fn check(call: &mut Call) -> Answer {
    let (source, options) = call.source()?;
    Ok(reported(&call.run_on_edits(export::check(source, options)).await))
}

async fn verify(call: &mut Call) -> Answer {
    let (source, options) = call.source()?;
    let found = call.io.follow(vec![source.clone()]).await.remove(0);
    let job = match found.is_ok_and(|(_, it)| it.kind == EntryKind::File) || call.param("bases").is_some() {
        true => package::verify(call.packages()?, options),
        false => export::verify(source, options),
    };
    Ok(reported(&call.run(job).await))
}

async fn deps(call: &mut Call) -> Answer {
    let (source, options) = call.source()?;
    let inquiry = match (call.is("users")?, call.text("why")?, call.is("unused")?) {
        (false, None, false) => Inquiry::Tree,
        (true, None, false) => Inquiry::Users,
        (false, Some(file), false) => Inquiry::Why(call.root().join(&file)),
        (false, None, true) => Inquiry::Unused,
        _ => {
            return Err(
                Rejection::Params.because("`users`, `why` and `unused` exclude each other", "Give one.")
            );
        }
    };
    let wants_dot = call.is("dot")?;
    let answer = call.run_on_edits(export::deps(source, inquiry, options)).await?;
    let result =
        Object::outcome(&answer.problems).with("starts", &answer.starts).with("files", &answer.files);
    Ok(if wants_dot { result.with("dot", &answer.to_dot()) } else { result })
}

async fn collect(call: &mut Call) -> Answer {
    let (source, options) = call.source()?;
    let collected = call.run_on_edits(export::collect(source, options)).await?;
    let manifest = &collected.manifest;
    Ok(Object::outcome(&collected.problems).with("manifest", manifest).with("text", &manifest.to_json()))
}

async fn export(call: &mut Call) -> Answer {
    let ((source, options), destination) = (call.source()?, call.place("destination")?);
    let exported =
        call.run_on_edits(export::export(source, destination, options, call.moment.entropy)).await?;
    let files = &exported.manifest.files;
    let bytes: u64 = files.iter().map(|file| file.size).sum();
    Ok(Object::outcome(&exported.problems).with("files", &files.len()).with("size", &bytes))
}

async fn convert(call: &mut Call) -> Answer {
    let (source, options) = call.source()?;
    let opened = call.workspace().ok().filter(|_| call.param("source").is_none());
    let source = opened.map_or(source, |workspace| call.root().at(workspace.opened()));
    let formats: Vec<_> = Format::ALL.iter().map(|format| (format.as_str(), *format)).collect();
    let name = call.text("destination")?.or(call.text("name")?);
    let format = call.choice("to", &formats)?.or_else(|| Format::of_file_name(name.as_deref()?));
    let format = format.ok_or_else(|| call.wrong("to", "glb, gltf, obj or world"))?;
    let settings =
        Settings::new(format).record(call.flag("record")?.unwrap_or(true)).keep_going(call.is("keepGoing")?);

    let output = match call.param("destination").map(|_| call.place("destination")).transpose()? {
        Some(file) if call.may_overwrite(&file)? => Output::Overwrite(file),
        Some(file) => Output::New(file),
        None => {
            Output::Unsaved(source.join("..").join(&name.unwrap_or(format!("scene.{}", format.as_str()))))
        }
    };
    let input = match call.text("bytes")? {
        Some(_) if call.param("source").is_none() => return Err(call.wrong("source", "where the bytes lie")),
        Some(text) => {
            Input::Bytes(source, STANDARD.decode(text).map_err(|_| call.wrong("bytes", "base64"))?.into())
        }
        None => Input::File(source),
    };
    let is_returned = matches!(output, Output::Unsaved(_));
    let converted =
        call.run_on_edits(scene::convert(input, output, settings, options, call.moment.entropy)).await?;
    let files = converted.files.iter().map(|file| {
        let object = Object::default().with("name", &file.name);
        if is_returned { call.attach(object, file.parts.clone()) } else { object.with("size", &file.size()) }
    });
    Ok(Object::outcome(&converted.problems).list("files", files).with("ours", &converted.ours))
}
