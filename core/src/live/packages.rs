//! The methods for packages. Like the other tools, they need no workspace.

use std::sync::{Arc, Mutex, PoisonError};

use super::call::{Call, Reply};
use super::error::RpcError;
use super::saving::flush_before_export;
use super::tools::{check_may_overwrite, package_stack, run_on_edits, source_and_options};
use crate::api::{
    CatRequest, CatResult, ExportResult, LsRequest, LsResult, Outcome, PackRequest, PackResult, ReturnedFile,
    UnpackRequest,
};
use crate::import::CookOptions;
use crate::job::{Failure, FailureKind};
use crate::limits::{Limit, Limits};
use crate::package::{self, OutputTarget, PackageInput, Settings};

/// Collects an output that has no destination, to return it in the response.
#[derive(Clone, Default)]
struct OutputBuffer(Arc<Mutex<Vec<u8>>>);

impl OutputBuffer {
    fn append(&self, piece: &[u8]) -> Result<(), Failure> {
        let mut bytes = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let most = Limits::default().get(Limit::DecodedBytes);
        if (bytes.len() + piece.len()) as u64 > most || bytes.try_reserve(piece.len()).is_err() {
            return Err(Failure::new(
                FailureKind::Other,
                "it is too large for a message, so give a `destination`",
            ));
        }
        bytes.extend_from_slice(piece);
        Ok(())
    }

    fn attach_to(self, call: &mut Call) -> ReturnedFile {
        let bytes = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        call.attach(vec![bytes.into()])
    }
}

/// Returns where to write, and the buffer if that is no file.
fn output(
    call: &Call,
    destination: Option<String>,
    overwrite: bool,
) -> Result<(OutputTarget, Option<OutputBuffer>), RpcError> {
    match destination.map(|name| call.host_path(&name)) {
        Some(file) if overwrite => {
            check_may_overwrite(call, &file)?;
            Ok((OutputTarget::Overwrite(file), None))
        }
        Some(file) => Ok((OutputTarget::New(file), None)),
        None => {
            let buffer = OutputBuffer::default();
            let writer = buffer.clone();
            let stream = OutputTarget::Stream(Box::new(move |pieces| {
                pieces.iter().try_for_each(|piece| writer.append(piece))
            }));
            Ok((stream, Some(buffer)))
        }
    }
}

pub(super) async fn pack(call: &mut Call, request: PackRequest) -> Reply<PackResult> {
    let (source, options) =
        source_and_options(call, request.source.as_deref(), request.root.as_deref(), request.strict);
    let PackRequest { target, textures, max_texture_size, clips, simplify, keep_hidden, .. } = request;
    let cook = CookOptions { target, textures, max_texture_size, clips, simplify, keep_hidden };
    let mut settings = Settings::default().compress(!request.store).cook(cook);
    for base in &request.bases {
        settings = settings.base(PackageInput::File(call.host_path(base)));
    }
    for base in &request.without {
        settings = settings.without(PackageInput::File(call.host_path(base)));
    }
    if let Some(prefix) = request.prefix {
        settings = settings.prefix(prefix);
    }
    let (output, buffer) = output(call, request.destination, request.overwrite)?;
    flush_before_export(call).await?;
    let job = package::pack(source, output, settings, options, call.moment.entropy);
    let packed = run_on_edits(call, job).await?;
    let mut result = PackResult::from(&packed);
    result.file = buffer.map(|buffer| buffer.attach_to(call));
    Ok(Outcome::new(packed.problems, result))
}

pub(super) async fn ls(call: &mut Call, request: LsRequest) -> Reply<LsResult> {
    let (_, options) = source_and_options(call, Some(&request.source), request.root.as_deref(), None);
    let stack =
        call.run(package::list(package_stack(call, &request.bases, &request.source), options)).await?;
    Ok(Outcome::clean(LsResult::from(&stack)))
}

pub(super) async fn cat(call: &mut Call, request: CatRequest) -> Reply<CatResult> {
    let (_, options) = source_and_options(call, Some(&request.source), request.root.as_deref(), None);
    let packages = package_stack(call, &request.bases, &request.source);
    let (output, buffer) = output(call, request.destination, request.overwrite)?;
    let job = package::cat(packages, request.path, output, options, call.moment.entropy);
    let mut result = CatResult::new(call.run(job).await?);
    result.file = buffer.map(|buffer| buffer.attach_to(call));
    Ok(Outcome::clean(result))
}

pub(super) async fn unpack(call: &mut Call, request: UnpackRequest) -> Reply<ExportResult> {
    let (_, options) = source_and_options(call, Some(&request.source), request.root.as_deref(), None);
    let packages = package_stack(call, &request.bases, &request.source);
    let job = package::unpack(packages, call.host_path(&request.destination), options, call.moment.entropy);
    Ok(Outcome::clean(ExportResult::from(&call.run(job).await?)))
}
