//! The methods that read a project and make something of it. They need no workspace, and see an open one's edits.

use std::sync::Arc;

use super::call::{Call, Reply};
use super::error::{RpcCode, RpcError};
use super::params::required;
use super::saving::flush_before_export;
use crate::annotation;
use crate::api::{
    AnnotatedCheckResult, CheckRequest, CheckResult, CollectResult, ConvertRequest, ConvertResult,
    ConvertedFile, DepsRequest, DepsResult, ExportRequest, ExportResult, Outcome, ReturnedFile,
    SourceRequest, VerifyRequest,
};
use crate::check::{self, Inquiry};
use crate::cook;
use crate::export;
use crate::graph::Options;
use crate::job::{EntryKind, Step};
use crate::package::PackageInput;
use crate::path::HostPath;
use crate::scene::{self, ConvertInput, Format, Output, Settings};
use crate::workspace::WorkspaceState;

/// The source, which is the project unless one is given, and the options to read it with.
pub(super) fn source_and_options(
    call: &Call,
    source: Option<&str>,
    root: Option<&str>,
    strict: Option<bool>,
) -> (HostPath, Options) {
    let source = call.host_path(source.unwrap_or_default());
    let mut options = call.state().options.clone();
    // With no descriptor to mark it, only the workspace knows how far up its root is.
    let is_unmarked = call.workspace().is_ok_and(|workspace| workspace.graph().root().descriptor().is_none());
    if let Some(root) = root {
        options = options.root(call.host_path(root));
    } else if is_unmarked && source.inside(&call.root()).is_some() {
        options = call.options();
    }
    if let Some(strict) = strict {
        options = options.strict(strict);
    }
    (source, options)
}

/// The packages that a request names: its bases, and then its source.
pub(super) fn package_stack(call: &Call, bases: &[String], source: &str) -> Vec<PackageInput> {
    let names = bases.iter().map(String::as_str).chain([source]);
    names.map(|name| PackageInput::File(call.host_path(name))).collect()
}

fn dirty_workspace(call: &Call) -> Option<Arc<WorkspaceState>> {
    call.workspace().ok().filter(|workspace| !workspace.dirty().is_empty())
}

/// Runs a job that sees the unsaved edits in place of their files.
pub(super) async fn run_on_edits<T: Send + 'static>(call: &Call, job: Step<T>) -> T {
    let job = match dirty_workspace(call) {
        Some(workspace) => workspace.overlay(job),
        None => job,
    };
    call.run(job).await
}

/// Replacing a file of the open project is an edit, and so needs the claim.
pub(super) fn check_may_overwrite(call: &Call, file: &HostPath) -> Result<(), RpcError> {
    if call.workspace().is_ok() && file.inside(&call.root()).is_some() {
        call.require_claim()?;
    }
    Ok(())
}

pub(super) async fn check(call: &mut Call, request: CheckRequest) -> Reply<AnnotatedCheckResult> {
    let (source, options) =
        source_and_options(call, request.source.as_deref(), request.root.as_deref(), request.strict);
    let report = run_on_edits(call, check::check(source.clone(), options.clone())).await;
    let mut result = AnnotatedCheckResult { checked: CheckResult::from(&report), annotations: None };
    if let Some(format) = request.format {
        let repository = run_on_edits(call, annotation::repository(source, call.root(), options)).await;
        result.annotations = Some(repository.annotate(&report.problems, format));
    }
    Ok(Outcome::new(report.problems, result))
}

pub(super) async fn verify(call: &mut Call, request: VerifyRequest) -> Reply<CheckResult> {
    let (source, options) =
        source_and_options(call, request.source.as_deref(), request.root.as_deref(), request.strict);
    let found = call.io.follow(vec![source.clone()]).await.remove(0);
    let job = if request.bases.is_some() || found.is_ok_and(|(_, metadata)| metadata.kind == EntryKind::File)
    {
        let top = required(request.source, "source")?;
        check::verify_packages(package_stack(call, &request.bases.unwrap_or_default(), &top), options)
    } else {
        check::verify(source, options)
    };
    let report = call.run(job).await;
    let result = CheckResult::from(&report);
    Ok(Outcome::new(report.problems, result))
}

pub(super) async fn deps(call: &mut Call, request: DepsRequest) -> Reply<DepsResult> {
    let (source, options) =
        source_and_options(call, request.source.as_deref(), request.root.as_deref(), None);
    let inquiry = match (request.users, request.why, request.unused) {
        (false, None, false) => Inquiry::Tree,
        (true, None, false) => Inquiry::Users,
        (false, Some(file), false) => Inquiry::Why(call.host_path(&file)),
        (false, None, true) => Inquiry::Unused,
        _ => {
            return Err(RpcError::new(
                RpcCode::InvalidParams,
                "`users`, `why` and `unused` exclude each other",
                "Give one.",
            ));
        }
    };
    let answer = run_on_edits(call, check::deps(source, inquiry.clone(), options)).await?;
    Ok(Outcome::new(answer.problems.clone(), DepsResult::new(&inquiry, answer, request.dot)))
}

pub(super) async fn collect(call: &mut Call, request: SourceRequest) -> Reply<CollectResult> {
    let (source, options) =
        source_and_options(call, request.source.as_deref(), request.root.as_deref(), request.strict);
    let collected = run_on_edits(call, export::collect(source, options)).await?;
    Ok(Outcome::new(collected.problems, collected.manifest.into()))
}

pub(super) async fn export(call: &mut Call, request: ExportRequest) -> Reply<ExportResult> {
    let (source, options) =
        source_and_options(call, request.source.as_deref(), request.root.as_deref(), request.strict);
    flush_before_export(call).await?;
    let job = export::export(source, call.host_path(&request.destination), options, call.moment.entropy);
    let exported = run_on_edits(call, job).await?;
    Ok(Outcome::new(exported.problems, ExportResult::from(&exported.manifest)))
}

fn cook_settings(request: &ConvertRequest) -> Result<Option<cook::Settings>, RpcError> {
    let ConvertRequest { target, textures, max_texture_size, ref clips, simplify, keep_hidden, .. } =
        *request;
    let has_options = textures.is_some()
        || max_texture_size.is_some()
        || clips.is_some()
        || simplify.is_some()
        || keep_hidden;
    if target.is_none() && !has_options {
        return Ok(None);
    }
    let settings = cook::Settings::new(required(target, "target")?)
        .textures(textures)
        .max_texture_size(max_texture_size)
        .simplify(simplify)
        .keep_hidden(keep_hidden);
    Ok(Some(match clips {
        Some(names) => settings.clips(names),
        None => settings,
    }))
}

pub(super) async fn convert(call: &mut Call, request: ConvertRequest) -> Reply<ConvertResult<ConvertedFile>> {
    let (mut source, options) =
        source_and_options(call, request.source.as_deref(), request.root.as_deref(), request.strict);
    if let (None, Ok(workspace)) = (&request.source, call.workspace()) {
        source = call.root().at(workspace.opened());
    }
    let name = request.destination.as_deref().or(request.name.as_deref());
    let format = required(request.to.or_else(|| Format::of_file_name(name?)), "to")?;
    let settings =
        Settings::new(format).record(request.record.unwrap_or(true)).keep_going(request.keep_going);
    let settings = settings.cook(cook_settings(&request)?).report(request.report);

    let output = match request.destination.as_deref().map(|name| call.host_path(name)) {
        Some(file) if request.overwrite || request.force => {
            check_may_overwrite(call, &file)?;
            if request.force { Output::Force(file) } else { Output::Overwrite(file) }
        }
        Some(file) => Output::New(file),
        None => {
            let default_name = format!("scene.{}", format.as_str());
            Output::Unsaved(source.join("..").join(name.unwrap_or(&default_name)))
        }
    };
    let input = match request.bytes {
        Some(bytes) => {
            required(request.source, "source")?;
            ConvertInput::Bytes(source, bytes.0)
        }
        None => ConvertInput::File(source),
    };
    let job = match dirty_workspace(call) {
        Some(workspace) => scene::convert_edited(&workspace, input, output, settings, options, call.moment),
        None => scene::convert(input, output, settings, options, call.moment),
    };
    let converted = call.run(job).await?;

    let mut files = Vec::new();
    for output in &converted.files {
        let file = match request.destination {
            Some(_) => ReturnedFile { size: output.size(), bytes: None, attachment: None },
            None => call.attach(output.parts.clone()),
        };
        files.push(ConvertedFile { name: output.name.clone(), file });
    }
    let result = ConvertResult::new(&converted, files);
    Ok(Outcome::new(converted.problems, result))
}
