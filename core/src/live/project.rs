//! The methods that act on the project's files. An open workspace takes in what they did as an outside change.

use super::call::{Answer, Call, Method, method};
use super::fault::Fault;
use super::object::Object;
use super::saving::flush;
use crate::export;
use crate::path::ProjectPath;
use crate::project;
use crate::save::checkpoint::{Checkpoint, Checkpoints, Difference};
use crate::save::{self, Direction};

pub(super) const METHODS: &[Method] = &[
    method!("recover" Open ["direction"] recover),
    method!("repair" Claimed [] repair),
    method!("fix" Claimed ["source", "strict"] fix),
    method!("mv" Claimed ["from", "to", "preview"] mv),
    method!("checkpoint.list" Look [] list),
    method!("checkpoint.compare" Look ["earlier", "later"] compare),
    method!("checkpoint.create" Claimed ["name"] create),
    method!("checkpoint.restore" Claimed ["checkpoint"] restore),
    method!("checkpoint.prune" Claimed ["checkpoints"] prune),
];

/// Has the workspace look at the disk before the next request.
fn touched(call: &Call) {
    call.state().keeping.changed.insert(ProjectPath::root());
}

/// Fails unless the disk has every edit, since what follows goes by the disk.
async fn settle(call: &mut Call) -> Result<(), Fault> {
    flush(call).await?;
    Ok(call.workspace().map_or(Ok(()), |workspace| workspace.all_saved("Save it first."))?)
}

async fn recover(call: &mut Call) -> Answer {
    let ways = [("finish", Direction::Finish), ("rollback", Direction::Rollback), ("keep", Direction::Keep)];
    let direction = call.choice("direction", &ways)?;
    direction.map_or(Ok(()), |_| call.require_claim())?;
    let recovered = call.run(save::recover(call.root(), direction, call.options())).await?;
    touched(call);
    call.state().obstacles.clear();
    Ok(Object::outcome(&recovered.problems)
        .with("outcome", &recovered.outcome)
        .with("replaced", &recovered.replaced)
        .with("unreplaced", &recovered.unreplaced)
        .with("kept", &recovered.kept))
}

async fn repair(call: &mut Call) -> Answer {
    let repaired = call.run(save::repair(call.root(), None, call.options(), call.moment)).await?;
    touched(call);
    Ok(Object::outcome(&repaired.problems).with("restored", &repaired.restored))
}

async fn fix(call: &mut Call) -> Answer {
    let (source, options) = call.source()?;
    settle(call).await?;
    let fixed = call.run(export::fix(source, options, call.moment.derive(3))).await?;
    touched(call);
    Ok(Object::outcome(&fixed.report.problems)
        .with("files", &fixed.report.files)
        .with("mended", &fixed.mends))
}

async fn mv(call: &mut Call) -> Answer {
    let (from, to) = (call.root().at(&call.path("from")?), call.root().at(&call.path("to")?));
    let moved = if call.is("preview")? {
        call.run(project::plan_move(from, to, call.options())).await?.moved
    } else {
        settle(call).await?;
        let opened = call.workspace().map(|it| call.root().at(it.opened()));
        if opened.is_ok_and(|opened| opened.inside(&from).is_some()) {
            let (message, hint) =
                ("the open document would move", "Close it first, or move it with an `edit`.");
            return Err(crate::Problem::error(crate::Code::Unsupported, message, hint).in_file(from).into());
        }
        let moved = call.run(project::move_path(from, to, call.options(), call.moment.derive(3))).await?;
        touched(call);
        moved
    };
    let files = moved.files.iter().map(|(from, to)| Object::default().with("from", from).with("to", to));
    Ok(Object::outcome(&moved.problems).list("moved", files).with("rewritten", &moved.rewritten))
}

fn checkpoints(call: &Call) -> Checkpoints {
    Checkpoints::new(call.root(), call.options())
}

fn checkpoint(it: &Checkpoint) -> Object {
    let object = Object::default().with("id", &it.id).with("name", &it.name);
    object.with("time", &it.time).with("documents", &it.files.len())
}

fn differing(Difference { added, changed, removed }: &Difference) -> Object {
    Object::outcome(&[]).with("added", added).with("changed", changed).with("removed", removed)
}

async fn list(call: &mut Call) -> Answer {
    let listing = call.run(checkpoints(call).list()).await?;
    Ok(Object::outcome(&listing.problems).list("checkpoints", listing.checkpoints.iter().map(checkpoint)))
}

async fn compare(call: &mut Call) -> Answer {
    let job = checkpoints(call).compare(&call.needed("earlier")?, call.text("later")?.as_deref());
    Ok(differing(&call.run(job).await?))
}

async fn create(call: &mut Call) -> Answer {
    let name = call.text("name")?;
    flush(call).await?;
    let made = call.run(checkpoints(call).create(name.as_deref(), call.moment.derive(3))).await?;
    Ok(Object::outcome(&[]).child("checkpoint", Some(checkpoint(&made))))
}

async fn restore(call: &mut Call) -> Answer {
    let wanted = call.needed("checkpoint")?;
    settle(call).await?;
    let restoration = call.run(checkpoints(call).restore(&wanted, call.moment.derive(3))).await?;
    touched(call);
    Ok(differing(&restoration.difference).child("before", Some(checkpoint(&restoration.before))))
}

async fn prune(call: &mut Call) -> Answer {
    let wanted = call.texts("checkpoints")?;
    let job =
        checkpoints(call).prune(&wanted.iter().map(String::as_str).collect::<Vec<_>>(), call.moment.time);
    Ok(Object::outcome(&[]).list("removed", call.run(job).await?.iter().map(checkpoint)))
}
