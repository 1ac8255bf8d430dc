//! A model to glTF or GLB with no world between. Only the place of its bytes changes, so no other index moves.

use std::collections::BTreeSet;

use crate::json::{Json, Value, quote};
use crate::limits::Limits;
use crate::model::gltf::binary::Binary;
use crate::model::gltf::{Checked, Fields, MESHOPT, each_extension, is_known};
use crate::model::text::{object_with, push_key, push_list, push_value};
use crate::model::{Model, not_carried};
use crate::problem::Problem;
use crate::scene::{OutputFile, Settings, record};

pub(crate) fn repack(
    model: &Model,
    name: &str,
    settings: Settings,
    limits: &Limits,
    problems: &mut Vec<Problem>,
) -> Result<Vec<OutputFile>, Problem> {
    Checked::whole(model, limits)?;
    let mut binary = Binary::default();
    let starts: Vec<_> =
        model.buffers.iter().map(|it| it.clone().map(|bytes| binary.push(bytes, 0))).collect();
    let moved =
        |view| binary.moved_view(view, |_| true, |_, buffer, offset| Some(starts[buffer]? + offset as u64));
    let mut views: Vec<_> = model.all("bufferViews").into_iter().map(moved).collect();
    let mut images = Vec::new();
    for (image, picture) in model.all("images").into_iter().zip(&model.pictures) {
        let changes = picture.iter().flat_map(|picture| {
            views.push(binary.view_of(picture.bytes.clone()));
            [
                ("uri", None),
                ("bufferView", Some((views.len() - 1).to_string())),
                ("mimeType", Some(quote(&picture.mime))),
            ]
        });
        images.push(object_with(image, &changes.collect::<Vec<_>>()));
    }

    let mut root = String::from("{");
    for (key, value) in model.root().members() {
        match &*key {
            "buffers" | "bufferViews" | "images" => {}
            "nodes" | "scenes" if !settings.record => {
                push_list(&mut root, &key, &Vec::from_iter(value.items().map(without_record)))
            }
            _ => {
                push_key(&mut root, &key);
                push_value(&mut root, value);
            }
        }
    }
    push_list(&mut root, "images", &images);
    push_list(&mut root, "bufferViews", &views);
    problems.extend(lost_in_merging(model).into_iter().map(|it| it.in_file(&model.path)));

    let is_plain = |buffer: &Value<'_>| MESHOPT.iter().all(|name| buffer.extension(name).is_none());
    let (like, nothing) = (model.item("buffers", 0).filter(is_plain), Json::null());
    super::pack(Vec::new(), root, binary, like.unwrap_or(nothing.value()), name, settings.format)
}

fn without_record(holder: Value<'_>) -> String {
    let recorded = holder.get("extras").filter(|it| it.get(record::KEY).is_some());
    let rest = recorded.map(|it| ("extras", (it.len() > 1).then(|| object_with(it, &[(record::KEY, None)]))));
    object_with(holder, rest.as_slice())
}

/// What can't survive several buffers becoming one.
fn lost_in_merging(model: &Model) -> Vec<Problem> {
    fn names_buffer(value: Value<'_>) -> bool {
        value.entries().any(|(key, child)| key == "buffer" || names_buffer(child))
    }
    let (mut lost, mut stale) = (BTreeSet::new(), BTreeSet::new());
    for buffer in model.root().list("buffers").skip(1) {
        let extensions = buffer.get("extensions").into_iter().flat_map(Value::members);
        lost.extend(
            extensions.filter(|(name, _)| !MESHOPT.contains(&&**name)).map(|(name, _)| format!("`{name}`")),
        );
        lost.extend(buffer.get("extras").map(|_| "`extras`".into()));
    }
    if model.buffers.len() > 1 {
        each_extension(model.root(), &mut |name, payload| {
            stale.extend((!is_known(name) && names_buffer(payload)).then(|| name.to_owned()));
        });
    }
    let hint = "Export the model with one buffer.";
    let lost =
        lost.iter().map(|it| format!("the buffers became one, so {it} on any but the first is left out"));
    let stale = stale.iter().map(|it| {
        format!("the buffers became one, and the unknown extension `{it}` still names them as they were")
    });
    lost.chain(stale).map(|message| not_carried(message, hint)).collect()
}
