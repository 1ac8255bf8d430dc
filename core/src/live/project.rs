//! The methods that act on the project's files. An open workspace takes in what they did as an outside change.

use super::call::{Call, Reply};
use super::error::RpcError;
use super::params::project_path;
use super::saving::flush;
use super::tools::source_and_options;
use crate::api::{
    FixRequest, FixResult, MvRequest, MvResult, MvSources, NoParams, Outcome, RecoverRequest, RepairResult,
};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};
use crate::save::{self, Recovered};
use crate::{check, history, project};

/// Has the workspace look at the disk before the next request, and the listing of files when there is none. A host may
/// have no watcher to say so.
pub(super) fn mark_disk_changed(call: &Call) {
    if let Some(listing) = &mut call.state().listing {
        listing.outdated.insert(ProjectPath::root());
    }
    call.session().changed([ProjectPath::root()]);
}

/// Fails unless the disk has every edit, since what follows goes by the disk.
pub(super) async fn require_saved(call: &Call) -> Result<(), RpcError> {
    flush(call).await?;
    Ok(call.workspace().map_or(Ok(()), |workspace| workspace.all_saved("Save it first."))?)
}

pub(super) async fn recover(call: &mut Call, request: RecoverRequest) -> Reply<Recovered> {
    if request.direction.is_some() {
        call.require_claim()?;
    }
    let recovered = call.run(save::recover(call.root(), request.direction, call.options())).await?;
    mark_disk_changed(call);
    call.state().open_problems.clear();
    Ok(Outcome::new(recovered.problems.clone(), recovered))
}

pub(super) async fn repair(call: &mut Call, _: NoParams) -> Reply<RepairResult> {
    let repaired = call.run(history::repair(call.root(), None, call.options(), call.moment)).await?;
    mark_disk_changed(call);
    let result = RepairResult::from(&repaired);
    Ok(Outcome::with_warnings([repaired.check.problems, repaired.problems].concat(), result))
}

pub(super) async fn fix(call: &mut Call, request: FixRequest) -> Reply<FixResult> {
    let (source, options) = source_and_options(call, request.source.as_deref(), None, request.strict);
    let options = options.accept_suggestions(request.accept_suggestions);
    require_saved(call).await?;
    let fixed = call.run(check::fix(source, options, call.moment.derive(3))).await?;
    mark_disk_changed(call);
    let result = FixResult::from(&fixed);
    Ok(Outcome::new(fixed.report.problems, result))
}

pub(super) async fn mv(call: &mut Call, request: MvRequest) -> Reply<MvResult> {
    let root = call.root();
    let (names, is_list) = match request.from {
        MvSources::One(name) => (vec![name], false),
        MvSources::Several(names) => (names, true),
    };
    let locate = |name: &String| project_path(name).map(|path| root.at(&path));
    let (mut from, to) = (names.iter().map(locate).collect::<Result<Vec<_>, _>>()?, locate(&request.to)?);
    let options = call.options().force(request.force);
    let moved = if request.preview {
        let plan = if is_list {
            project::plan_move_into(from, to, options)
        } else {
            project::plan_move(from.remove(0), to, options)
        };
        call.run(plan).await?.moved
    } else {
        require_saved(call).await?;
        let opened = call.workspace().ok().map(|workspace| root.at(workspace.opened()));
        if let Some(holder) =
            from.iter().find(|from| opened.as_ref().is_some_and(|opened| opened.inside(from).is_some()))
        {
            let hint = "Close it first, or move it with an `edit`.";
            return Err(Problem::error(Code::Unsupported, "the open document would move", hint)
                .in_file(holder)
                .into());
        }
        let moment = call.moment.derive(3);
        let job = if is_list {
            project::move_into(from, to, options, moment)
        } else {
            project::move_path(from.remove(0), to, options, moment)
        };
        let moved = call.run(job).await?;
        mark_disk_changed(call);
        moved
    };
    let result = MvResult::from(&moved);
    Ok(Outcome::new(moved.problems, result))
}
