//! The handshake and the claim.

use super::PROTOCOL;
use super::call::{Answer, Call, Method, method};
use super::fault::Rejection;
use super::object::Object;
use super::state::{Claim, State};
use crate::document::Kind;
use crate::graph::Root;
use crate::scene::Format;

pub(super) const METHODS: &[Method] = &[
    method!("hello" Look ["protocol", "name"] hello),
    method!("claim" Open ["validate"] claim),
    method!("release" Claimed [] release),
    // The inbox answers it, since it must not wait for the request that it cancels.
    method!("cancel" Look ["id"] hello),
];
pub(super) static LEAVE: Method = method!("" Open [] leave);

/// Goes up in a release that adds a method, a parameter or a notification.
const LEVEL: u32 = 1;

/// The state of a running game that documents don't hold.
pub(super) const NOT_HELD: &[&str] =
    &["proceduralResources", "particleState", "solverState", "playingSounds", "mixer", "cameraHistory"];

/// What a snapshot is, and is not.
pub(super) fn snapshot_terms() -> Object {
    Object::default().with("references", "authored").with("notHeld", NOT_HELD)
}

fn capabilities(state: &State) -> Object {
    let kinds = Kind::ALL.iter().filter(|kind| kind.is_resource()).map(|kind| kind.name());
    Object::default()
        .with("resourceKinds", &kinds.collect::<Vec<_>>())
        .child("snapshots", Some(snapshot_terms()))
        .with("structuralEdits", "restart")
        .with("level", &LEVEL)
        .with("formats", &Format::ALL.iter().map(|format| format.as_str()).collect::<Vec<_>>())
        .with("methods", &state.methods().map(|method| method.name).collect::<Vec<_>>())
}

async fn hello(call: &mut Call) -> Answer {
    if call.param("protocol").and_then(|it| it.as_u64()) != Some(PROTOCOL) {
        let stated = call.param("protocol").map_or("none".into(), |it| it.compact());
        let message = format!("this is protocol {PROTOCOL}, and the client states {stated}");
        return Err(Rejection::Version.because(message, format!("Give `\"protocol\": {PROTOCOL}`.")));
    }
    let name = call.text("name")?.unwrap_or_default();
    let root = Root::open(&call.io, call.root(), &call.options()).await?;
    let descriptor = root.descriptor();
    let project = Object::default()
        .with("root", root.folder.as_str())
        .with("descriptor", &root.descriptor_path())
        .with("name", &descriptor.and_then(|it| it.name()))
        .with("defaultLevel", &descriptor.and_then(|it| it.default_level()));

    let mut state = call.state();
    if let Some(peer) = call.client().and_then(|client| state.peers.get_mut(&client)) {
        peer.name = Some(name);
    }
    Ok(Object::despite(&[&root.problems[..], &state.obstacles].concat())
        .with("protocol", &PROTOCOL)
        .with("server", concat!("scenekeep ", env!("CARGO_PKG_VERSION")))
        .with("client", &call.client().map(|client| client.0))
        .child("project", Some(project))
        .child("capabilities", Some(capabilities(&state)))
        .child("holder", state.holder_object())
        .child("workspace", state.workspace.is_some().then(|| state.opened())))
}

impl State {
    fn holder_object(&self) -> Option<Object> {
        let client = self.holder()?;
        Some(Object::default().with("client", &client.0).with("name", &self.peers.get(&client)?.name))
    }

    fn set_claim(&mut self, claim: Option<Claim>) {
        let cause = claim.as_ref().map(|it| it.client).or(self.holder());
        self.claim = claim;
        self.notify("claimed", &Object::default().child("holder", self.holder_object()), cause);
    }
}

async fn claim(call: &mut Call) -> Answer {
    let (validates, mut state) = (call.is("validate")?, call.state());
    if let Some(holder) = state.holder().filter(|holder| Some(*holder) != call.client()) {
        let name = state.peers.get(&holder).and_then(|peer| peer.name.clone()).filter(|it| !it.is_empty());
        let message = format!(
            "{} holds the claim to edit",
            name.map_or("another client".into(), |it| format!("`{it}`"))
        );
        return Err(Rejection::Claim.because(message, "Ask again when `claimed` says that it is free."));
    }
    let token = call.moment.entropy.derive(state.number()).name();
    state.keeping.is_reviewed = validates;
    state.set_claim(call.client().map(|client| Claim { client, token: token.clone() }));
    Ok(Object::outcome(&[]).with("claim", &token))
}

async fn release(call: &mut Call) -> Answer {
    call.state().set_claim(None);
    Ok(Object::outcome(&[]))
}

async fn leave(call: &mut Call) -> Answer {
    let mut state = call.state();
    if state.holder() == call.client() {
        state.set_claim(None);
    }
    state.peers.retain(|client, _| Some(*client) != call.client());
    state.keeping.flush = true;
    Ok(Object::default())
}
