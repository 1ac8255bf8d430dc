//! The handshake and the claim.

use super::call::{Call, Method, Reply, method};
use super::error::{RpcCode, RpcError};
use super::state::{Claim, State};
use crate::api::{
    CancelRequest, CancelResult, Capabilities, ClaimHolder, ClaimRequest, ClaimResult, Claimed, HelloRequest,
    HelloResult, NoParams, NoResult, Outcome, PROTOCOL, ProjectInfo, RawJson, SnapshotScope,
};
use crate::document::Kind;
use crate::graph::Root;
use crate::scene::Format;

pub(super) static LEAVE: Method = method!("", AnyClient, NoParams, NoResult, leave);

/// Goes up in a release that adds a method, a parameter or a notification.
const FEATURE_LEVEL: u32 = 2;

pub(super) async fn hello(call: &mut Call, request: HelloRequest) -> Reply<HelloResult> {
    if request.protocol.as_ref().and_then(RawJson::as_u64) != Some(PROTOCOL) {
        let stated = request.protocol.as_ref().map_or("none", RawJson::as_str);
        let message = format!("this is protocol {PROTOCOL}, and the client states {stated}");
        return Err(RpcError::new(
            RpcCode::WrongVersion,
            message,
            format!("Give `\"protocol\": {PROTOCOL}`."),
        ));
    }
    let root = Root::open(&call.io, call.root(), &call.options()).await?;
    let descriptor = root.descriptor();
    let project = ProjectInfo {
        root: root.folder().as_str().into(),
        descriptor: root.descriptor_path().cloned(),
        name: descriptor.and_then(|descriptor| descriptor.name()).map(Into::into),
        default_level: descriptor.and_then(|descriptor| descriptor.default_level()).map(Into::into),
    };

    let mut state = call.state();
    if let Some(peer) = call.client().and_then(|client| state.peers.get_mut(&client)) {
        peer.name = Some(request.name);
    }
    let capabilities = Capabilities {
        resource_kinds: Kind::ALL.iter().filter(|kind| kind.is_resource()).map(|kind| kind.name()).collect(),
        snapshots: SnapshotScope::CURRENT,
        structural_edits: "restart",
        level: FEATURE_LEVEL,
        formats: Format::ALL,
        methods: state.methods.iter().map(|method| method.name).collect(),
    };
    let result = HelloResult {
        protocol: PROTOCOL,
        server: concat!("scenekeep ", env!("CARGO_PKG_VERSION")),
        client: call.client().map_or(0, |client| client.0),
        project,
        capabilities,
        holder: claim_holder(&state),
        workspace: state.session.workspace().is_some().then(|| state.opened()),
    };
    Ok(Outcome::with_warnings([&root.problems[..], &state.open_problems].concat(), result))
}

fn claim_holder(state: &State) -> Option<ClaimHolder> {
    let client = state.holder()?;
    Some(ClaimHolder { client: client.0, name: state.peers.get(&client)?.name.clone()? })
}

fn set_claim(state: &mut State, claim: Option<Claim>) {
    let by = claim.as_ref().map(|claim| claim.client).or(state.holder());
    state.claim = claim;
    state.notify(&Claimed { holder: claim_holder(state) }, by);
}

pub(super) async fn claim(call: &mut Call, request: ClaimRequest) -> Reply<ClaimResult> {
    let mut state = call.state();
    if state.holder().is_some_and(|holder| Some(holder) != call.client()) {
        let message = match claim_holder(&state) {
            Some(ClaimHolder { name, .. }) if !name.is_empty() => format!("`{name}` holds the claim to edit"),
            _ => "another client holds the claim to edit".into(),
        };
        return Err(RpcError::new(
            RpcCode::WrongClaim,
            message,
            "Ask again when `claimed` says that it is free.",
        ));
    }
    let token = call.moment.entropy.derive(state.number()).name();
    state.validates_saves = request.validate;
    set_claim(&mut state, call.client().map(|client| Claim { client, token: token.clone() }));
    Ok(Outcome::clean(ClaimResult { claim: token }))
}

pub(super) async fn release(call: &mut Call, _: NoParams) -> Reply<NoResult> {
    set_claim(&mut call.state(), None);
    Ok(Outcome::clean(NoResult {}))
}

/// The inbox does this as the request arrives, and never queues it.
pub(super) async fn cancel(call: &mut Call, request: CancelRequest) -> Reply<CancelResult> {
    Ok(call.state().cancel(call.client(), &request))
}

async fn leave(call: &mut Call, _: NoParams) -> Reply<NoResult> {
    let mut state = call.state();
    if state.holder() == call.client() {
        set_claim(&mut state, None);
    }
    state.peers.retain(|client, _| Some(*client) != call.client());
    state.session.save_soon();
    Ok(Outcome::clean(NoResult {}))
}
