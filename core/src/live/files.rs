//! The methods that make, import, remove and restore files, and that change the registry. All but `place` act on the disk, and an
//! open workspace takes in what they did as an outside change.

use super::call::{Call, Reply};
use super::editing::{commit, fork};
use super::error::RpcError;
use super::params::{project_path, required};
use super::project::{mark_disk_changed, require_saved};
use crate::api::{
    ImportRequest, ImportResult, NewRequest, NewResult, NoParams, Outcome, PlaceRequest, PlaceResult,
    RegistryRemoveRequest, RegistryRenameRequest, RegistryResult, RestoreRequest, RestoreResult, Revised,
    RmRequest, RmResult, SaveProjectAsRequest, VersionsRequest, VersionsResult,
};
use crate::job::Step;
use crate::path::HostPath;
use crate::problem::{Code, Problem};
use crate::project::{ImportSettings, NewDocument, Scaffold};
use crate::save::SaveError;
use crate::time::Moment;
use crate::{check, history, project};

fn in_project(call: &Call, names: &[String]) -> Result<Vec<HostPath>, RpcError> {
    names.iter().map(|name| Ok(call.root().at(&project_path(name)?))).collect()
}

/// Runs a job that changes the project, once the disk has every edit.
async fn change<T: Send>(
    call: &Call,
    job: impl FnOnce(Moment) -> Step<Result<T, SaveError>> + Send,
) -> Result<T, RpcError> {
    require_saved(call).await?;
    let done = call.run(job(call.moment.derive(3))).await?;
    mark_disk_changed(call);
    Ok(done)
}

pub(super) async fn new(call: &mut Call, request: NewRequest) -> Reply<NewDocument> {
    let file = call.root().at(&project_path(&request.path)?);
    let made = call.run(project::create_document(file, request.name, call.options(), call.moment)).await?;
    mark_disk_changed(call);
    Ok(Outcome::clean(made))
}

pub(super) async fn import(call: &mut Call, request: ImportRequest) -> Reply<ImportResult> {
    let mut settings = ImportSettings::default();
    if let Some(folder) = &request.into {
        settings = settings.in_folder(call.root().at(&project_path(folder)?));
    }
    if let Some(folder) = &request.within {
        settings = settings.within(call.host_path(folder));
    }
    let files = request.files.iter().map(|name| call.host_path(name)).collect();
    let (root, options) = (call.root(), call.options().force(request.force));
    let imported = if request.preview {
        call.run(project::plan_import(root, files, settings, options, call.moment.entropy)).await?.imported
    } else {
        change(call, |moment| project::import_files(root, files, settings, options, moment)).await?
    };
    let result = ImportResult::from(&imported);
    Ok(Outcome::new(imported.problems, result))
}

pub(super) async fn rm(call: &mut Call, request: RmRequest) -> Reply<RmResult> {
    let options = call.options().force(request.force).remove_registered(request.registered);
    let planning = match request.paths {
        None if request.unused => check::plan_unused_removal(call.root(), options),
        paths => project::plan_removal(in_project(call, &required(paths, "paths")?)?, options),
    };
    if !request.preview {
        require_saved(call).await?;
    }
    let plan = call.run(planning).await?;
    let opened = call.workspace().ok().map(|workspace| workspace.opened().clone());
    if let Some(opened) = opened.filter(|opened| plan.removed.files.contains(opened)) {
        let problem = Problem::error(Code::InUse, "the open document would be removed", "Close it first.");
        return Err(problem.in_file(opened).into());
    }
    let removed =
        if request.preview { plan.removed } else { change(call, |moment| plan.commit(moment)).await? };
    let result = RmResult::from(&removed);
    Ok(Outcome::new(removed.problems, result))
}

pub(super) async fn restore(call: &mut Call, request: RestoreRequest) -> Reply<RestoreResult> {
    let (paths, options) = (in_project(call, &request.paths)?, call.options());
    let restored =
        change(call, |moment| history::restore_files(paths, request.version, options, moment)).await?;
    let result = RestoreResult::from(&restored);
    Ok(Outcome::new(restored.problems, result))
}

pub(super) async fn versions(call: &mut Call, request: VersionsRequest) -> Reply<VersionsResult> {
    let paths = in_project(call, &[request.path.unwrap_or_default()])?;
    Ok(Outcome::clean(VersionsResult {
        versions: call.run(history::list_versions(paths, call.options())).await?,
    }))
}

pub(super) async fn list_assets(call: &mut Call, _: NoParams) -> Reply<RegistryResult> {
    Ok(Outcome::clean(RegistryResult {
        assets: call.run(project::list_assets(call.root(), call.options())).await?,
    }))
}

pub(super) async fn rename_asset(call: &mut Call, request: RegistryRenameRequest) -> Reply<RegistryResult> {
    let (root, options) = (call.root(), call.options());
    let asset =
        change(call, |moment| project::rename_asset(root, request.asset, request.name, options, moment))
            .await?;
    Ok(Outcome::clean(RegistryResult { assets: vec![asset] }))
}

pub(super) async fn unregister_asset(
    call: &mut Call,
    request: RegistryRemoveRequest,
) -> Reply<RegistryResult> {
    let (root, options) = (call.root(), call.options());
    let asset =
        change(call, |moment| project::unregister_asset(root, request.asset, options, moment)).await?;
    Ok(Outcome::clean(RegistryResult { assets: vec![asset] }))
}

/// The copy has the unsaved edits. A session has one root for good, so it stays in the original.
pub(super) async fn save_project_as(call: &mut Call, request: SaveProjectAsRequest) -> Reply<NewResult> {
    let folder = call.host_path(&request.destination);
    let job = match call.workspace() {
        Ok(workspace) => project::save_as(&workspace, folder, call.moment),
        Err(_) => project::create(
            folder,
            Scaffold::default().starting_from(call.root()),
            call.options(),
            call.moment,
        ),
    };
    let created = call.run(job).await?;
    let result = NewResult::from(&created);
    Ok(Outcome::new(created.problems, result))
}

pub(super) async fn place(call: &mut Call, request: PlaceRequest) -> Reply<PlaceResult> {
    let mut next = fork(call)?;
    let document = request.document.as_deref().map_or_else(|| Ok(next.opened().clone()), project_path)?;
    let placement = call.run(next.placing(document, project_path(&request.file)?, request.entity)).await?;
    let prepared = call.run(next.edit(placement.transaction)).await?;
    let steps = [next.accept(prepared)?];
    let revised = Revised::new(next.revision(), &steps);
    let problems = commit(call, next, &steps).problems;
    Ok(Outcome::new(problems, PlaceResult { revised, entity: placement.entity }))
}
