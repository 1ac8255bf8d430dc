//! What must hold before any of a model is copied: every index leads somewhere, and every range is inside its bytes.
//!
//! The numbers in the buffers are not looked at.

use std::collections::BTreeSet;

use super::accessor::Layout;
use super::forest::Forest;
use super::links::{List, PerList};
use super::template::{Cutter, Template};
use super::{Fields, MESHOPT, as_index};
use crate::json::{Type, Value};
use crate::limits::{Limit, Limits};
use crate::model::{Model, damaged};
use crate::problem::Problem;

/// A model's items, ready to be copied under other numbers.
pub(crate) struct Checked {
    /// Each item without the members that [`omitted`] gives. Buffer views have none.
    pub templates: PerList<Vec<Template>>,
    /// The channels of each animation.
    pub channels: Vec<Vec<Template>>,
    pub forest: Forest,
    /// What is wrong with the nodes, skins, animations or scenes. The meshes can still be used.
    pub flaw: Option<Problem>,
}

/// The members that whoever copies an item writes anew.
fn omitted(list: List) -> &'static [&'static str] {
    match list {
        List::Nodes => &["extras"],
        List::Animations => &["name", "channels"],
        List::Images => &["uri", "bufferView", "mimeType"],
        List::Scenes => &["name", "nodes", "extras"],
        _ => &[],
    }
}

fn fault(list: List, index: usize, cause: &str) -> Problem {
    damaged(format!("item {index} of `{}` {cause}", list.place().1)).at(format!("{}/{index}", list.pointer()))
}

impl Checked {
    /// Checks `model`, and cuts it into templates that lack the extensions in `dropped`.
    pub fn new(model: &Model, dropped: &BTreeSet<String>, limits: &Limits) -> Result<Self, Problem> {
        let blame = |it: Problem| if it.path.is_empty() { it.in_file(&model.path) } else { it };
        let mut checked = Self::cut(model, dropped, limits).map_err(blame)?;
        checked.flaw = checked.flaw.map(blame);
        Ok(checked)
    }

    /// The same, for work that needs all of the model.
    pub fn whole(model: &Model, limits: &Limits) -> Result<Self, Problem> {
        let mut checked = Self::new(model, &BTreeSet::new(), limits)?;
        checked.flaw.take().map_or(Ok(checked), Err)
    }

    fn cut(model: &Model, dropped: &BTreeSet<String>, limits: &Limits) -> Result<Self, Problem> {
        model.lack.clone().map_or(Ok(()), Err)?;
        let lists: PerList<_> = std::array::from_fn(|at| List::ALL[at].within(model.root()));
        if let Some(at) = lists.iter().position(|it| it.is_some_and(|it| it.type_of() != Type::Array)) {
            return Err(damaged(format!("`{}` is not a list", List::ALL[at].place().1)));
        }
        let cutter = Cutter { lengths: lists.map(|list| list.map_or(0, Value::len)), dropped };
        limits.allow(Limit::Entities, cutter.lengths[List::Nodes as usize] as u64, "nodes in one model")?;
        let forest = Forest::of(model);
        let mut checked = Self {
            templates: Default::default(),
            channels: Vec::new(),
            flaw: forest.faults.first().cloned(),
            forest,
        };
        let views = model.all("bufferViews");
        for (list, items) in List::ALL.iter().copied().zip(lists) {
            for (index, item) in items.into_iter().flat_map(Value::items).enumerate() {
                let sound = match list {
                    List::Views => check_view(model, item),
                    List::Accessors => check_accessor(item, &views, limits)?,
                    List::Meshes => check_mesh(model, item),
                    List::Images if model.picture(index).is_none() => Err("has no image's bytes".into()),
                    List::Skins if item.list("joints").next().is_none() => Err("has no joints".into()),
                    List::Animations => checked.cut_channels(item, &cutter),
                    _ => Ok(()),
                };
                let template = sound.and_then(|()| match list {
                    List::Views => Ok(Template::default()),
                    _ => cutter.cut(item, list, Some(list.rule()), omitted(list)),
                });
                checked.templates[list as usize].push(match template {
                    Ok(template) => template,
                    Err(cause) if list.is_structure() => {
                        checked.flaw.get_or_insert_with(|| fault(list, index, &cause));
                        Template::default()
                    }
                    Err(cause) => return Err(fault(list, index, &cause)),
                });
            }
        }
        Ok(checked)
    }

    fn cut_channels(&mut self, animation: Value<'_>, cutter: &Cutter<'_>) -> Result<(), String> {
        let rule = List::Animations.rule().step("channels").and_then(|it| it.step(""));
        let samplers = animation.get("samplers").map_or(0, Value::len);
        let cut = |channel: Value<'_>| match (channel.index("sampler"), channel.get("target")) {
            (Some(sampler), Some(_)) if sampler < samplers => {
                cutter.cut(channel, List::Animations, rule, &[])
            }
            _ => Err("has a channel with no sampler or no target".into()),
        };
        self.channels.push(animation.list("channels").map(cut).collect::<Result<_, _>>()?);
        Ok(())
    }
}

fn check_view(model: &Model, view: Value<'_>) -> Result<(), String> {
    let has_bytes = |range: Value<'_>| {
        let buffer = range.index("buffer")?;
        let start = range.get("byteOffset").map_or(Some(0), as_index)?;
        let end = start.checked_add(range.index("byteLength").filter(|it| *it > 0)?)?;
        (end <= model.item("buffers", buffer)?.index("byteLength")? && u32::try_from(end).is_ok())
            .then(|| model.buffers[buffer].is_some())
    };
    let mut packings = MESHOPT.iter().filter_map(|name| view.extension(name));
    let packed = packings.next();
    packings.next().map_or(Ok(()), |_| Err("is compressed twice"))?;
    match (has_bytes(view), packed.map(has_bytes)) {
        (Some(_), None | Some(Some(true))) => Ok(()),
        _ => Err("is not inside its buffer".into()),
    }
}

fn check_accessor(
    accessor: Value<'_>,
    views: &[Value<'_>],
    limits: &Limits,
) -> Result<Result<(), String>, Problem> {
    let Some(layout) = Layout::of(accessor) else { return Ok(Err("has no valid type or count".into())) };
    let fits =
        |layout: Layout, holder: Value<'_>| layout.place_in(*views.get(holder.index("bufferView")?)?, holder);
    let sparse_fits = |sparse: Value<'_>| {
        let [indices, values] = layout.of_sparse(sparse)?;
        fits(indices, sparse.get("indices")?).and(fits(values, sparse.get("values")?))
    };
    if accessor.get("bufferView").is_some() && fits(layout, accessor).is_none()
        || accessor.get("sparse").is_some_and(|sparse| sparse_fits(sparse).is_none())
    {
        return Ok(Err("is not inside its buffer view".into()));
    }
    // Each number is decoded to eight bytes.
    let size = (layout.count as u64).saturating_mul(8 * layout.width as u64);
    limits.allow(Limit::DecodedBytes, size, "bytes in one decoded accessor").map(Ok)
}

fn check_mesh(model: &Model, mesh: Value<'_>) -> Result<(), String> {
    mesh.list("primitives").next().ok_or("has no primitives")?;
    for primitive in mesh.list("primitives") {
        let attributes = primitive.get("attributes").into_iter().flat_map(Value::members);
        let mut counts =
            attributes.filter_map(|(_, it)| model.item("accessors", as_index(it)?)?.index("count"));
        let first = counts.next().ok_or("has a primitive with no attributes")?;
        if counts.any(|count| count != first) {
            return Err("has attributes of different lengths".into());
        }
    }
    Ok(())
}
