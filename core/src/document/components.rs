//! Entities and their components.

use super::{Extent, Field, Kind, List, Map, Material, Read, Shape, Text, Walk, choice, view};
use crate::json::{Value, is_same_key};
use crate::problem::{Code, Problem};
use crate::reference::{Finding, Role};

choice! {
    /// A mesh that needs no model.
    pub enum MeshShape { Box "box", Sphere "sphere", Plane "plane" }
    /// The kind of a light.
    pub enum LightType { Directional "directional", Point "point", Spot "spot" }
    /// The projection of a camera.
    pub enum CameraType { Perspective "perspective", Orthographic "orthographic" }
    /// What a track moves.
    pub enum Property { Translation "translation", Rotation "rotation", Scale "scale" }
    /// How a track gets from one key to the next.
    pub enum Interpolation { Linear "linear", Step "step" }
}

macro_rules! resource_components {
    ($($(#[doc = $doc:literal])+ $name:ident $kind:ident,)*) => {
        view! {$(
            $(#[doc = $doc])+
            pub struct $name {
                /// Its alias in `resources`.
                resource "resource": Text<'a> = Shape::Alias(Kind::$kind),
            }
        )*}
    };
}

resource_components! {
    /// Plays a sound.
    SoundComponent Sound,
    /// Emits particles.
    ParticlesComponent Particles,
    /// Makes the entity a body.
    PhysicsComponent Physics,
    /// Draws a model with its materials swapped.
    AppearanceComponent Appearance,
    /// Gives the entity's model its clips.
    AnimationsComponent Animations,
    /// Draws a grid mesh from a heightmap.
    TerrainComponent Terrain,
}

view! {
    /// One thing in a world or a prefab.
    pub struct Entity, rule misplaced_components {
        /// A string that is unique in the document and has no `/`.
        id "id" required: Text<'a>,
        /// A name for people.
        name "name": Text<'a>,
        /// The id of the entity that this one moves with.
        parent "parent": Text<'a>,
        /// Whether it is shown. A hidden parent hides its children.
        visible "visible": bool,
        /// What it is and does.
        components "components": Components<'a>,
    }

    /// An entity's components. Any other is kept as it is.
    pub struct Components, rule scan_others {
        /// Where it is.
        transform "transform": Transform<'a>,
        /// What it draws.
        mesh "mesh": Mesh<'a>,
        /// The material that replaces every one it draws.
        material "material": MaterialComponent<'a>,
        /// The prefab that is placed under it.
        prefab "prefab": PrefabComponent<'a>,
        /// The light that it gives.
        light "light": Light<'a>,
        /// The view from it.
        camera "camera": Camera<'a>,
        /// How its transform changes with time.
        animation "animation": Animation<'a>,
        /// Its behaviour.
        script "script": Script<'a>,
        /// Its sound.
        sound "sound": SoundComponent<'a>,
        /// Its particles.
        particles "particles": ParticlesComponent<'a>,
        /// Its body.
        physics "physics": PhysicsComponent<'a>,
        /// Its dressed model.
        appearance "appearance": AppearanceComponent<'a>,
        /// Its model's clips.
        animations "animations": AnimationsComponent<'a>,
        /// Its terrain.
        terrain "terrain": TerrainComponent<'a>,
    }

    /// A place relative to the parent, with Y up.
    pub struct Transform {
        /// Metres.
        translation "translation": [f64; 3],
        /// A quaternion, as x, y, z and w.
        rotation "rotation": [f64; 4],
        /// Factors along X, Y and Z.
        scale "scale": [f64; 3],
    }

    /// A model, a part of one, or a simple shape.
    pub struct Mesh, rule one_mesh {
        /// The model.
        asset "asset": Text<'a> = Shape::File(Role::Model),
        /// The index of the model's node whose subtree alone is drawn.
        node "node": u64,
        /// The index of the model's mesh that alone is drawn.
        mesh "mesh": u64,
        /// A shape, in place of a model.
        shape "shape": MeshShape,
        /// The shape's full size.
        size "size": Extent,
    }

    /// Replaces every material that the entity draws.
    pub struct MaterialComponent {
        /// The material's alias in `resources`.
        resource "resource": Text<'a> = Shape::Alias(Kind::Material),
        /// A JSON Merge Patch of the material, for this entity alone.
        overrides "overrides": Material<'a> = Shape::Patch(&Material::SHAPE),
    }

    /// Places a prefab.
    pub struct PrefabComponent, rule note_overrides {
        /// The prefab's alias in `resources`.
        resource "resource": Text<'a> = Shape::Nested(Kind::Prefab),
        /// A JSON Merge Patch for each entity id. `a/b` reaches into the instance that `a` places.
        overrides "overrides": Map<'a, Entity<'a>> = Shape::Map(&Shape::Patch(&Entity::SHAPE)),
    }

    /// A light, which shines along -Z.
    pub struct Light {
        /// Its kind.
        kind "type": LightType,
        /// Its linear colour.
        color "color": [f64; 3],
        /// Lux for a directional light, and candela for the others.
        intensity "intensity": f64 = Shape::NOT_NEGATIVE,
        /// Metres that it reaches.
        range "range": f64 = Shape::NOT_NEGATIVE,
        /// Radians from a spot's axis at which it starts to fade.
        inner_cone_angle "innerConeAngle": f64 = Shape::NOT_NEGATIVE,
        /// Radians from a spot's axis at which it ends.
        outer_cone_angle "outerConeAngle": f64 = Shape::NOT_NEGATIVE,
    }

    /// A camera, which looks along -Z.
    pub struct Camera {
        /// Its projection.
        kind "type": CameraType,
        /// The vertical field of view, in radians.
        yfov "yfov": f64 = Shape::NOT_NEGATIVE,
        /// Width over height.
        aspect_ratio "aspectRatio": f64 = Shape::NOT_NEGATIVE,
        /// Half of an orthographic view's width.
        xmag "xmag": f64,
        /// Half of an orthographic view's height.
        ymag "ymag": f64,
        /// Metres to the near plane.
        znear "znear": f64 = Shape::NOT_NEGATIVE,
        /// Metres to the far plane.
        zfar "zfar": f64 = Shape::NOT_NEGATIVE,
    }

    /// Keyed changes to the entity's transform.
    pub struct Animation {
        /// The tracks.
        tracks "tracks": List<'a, Track<'a>>,
    }

    /// The keys of one property.
    pub struct Track, rule keys_agree {
        /// The clip that the track is part of.
        clip "clip": Text<'a>,
        /// What it moves.
        property "property": Property,
        /// How it gets from one key to the next.
        interpolation "interpolation": Interpolation,
        /// Seconds, increasing.
        times "times": List<'a, f64> = Shape::List(&Shape::NOT_NEGATIVE),
        /// One list of numbers for each time.
        values "values": List<'a, List<'a, f64>> = Shape::List(&Shape::Numbers(3, 4)),
    }

    /// Runs a script.
    pub struct Script {
        /// The script's file.
        asset "asset": Text<'a> = Shape::File(Role::File),
    }
}

/// Warns of a component that is written beside `components`, where it does nothing.
fn misplaced_components<'a>(entity: Value<'a>, walk: &mut Walk<'_, 'a>) {
    for (key, member) in entity.members() {
        let is_among =
            |fields: &[Field]| fields.iter().any(|field| is_same_key(field.key.as_bytes(), key.as_bytes()));
        if !is_among(Entity::FIELDS)
            && !member.is_null()
            && (is_among(Components::FIELDS) || walk.scan.providers.for_component(&key).is_some())
        {
            let message = format!("`{key}` is a component, and has no effect outside `components`");
            let hint = "Move it into the entity's `components`. If it is data of your own, rename it.";
            walk.scan.problem(member, Problem::warning(Code::Malformed, message, hint));
        }
    }
}

fn one_mesh<'a>(mesh: Value<'a>, walk: &mut Walk<'_, 'a>) {
    for (one, other) in [("asset", "shape"), ("node", "mesh")] {
        if let Some(second) = mesh.field(other).filter(|_| mesh.field(one).is_some()) {
            walk.malformed(
                second,
                format!("a mesh has `{one}` or `{other}`, not both"),
                "Remove one of the two.",
            );
        }
    }
    for (key, list) in [("node", "nodes"), ("mesh", "meshes")] {
        if let Some(value) = mesh.field(key)
            && let Some((index, asset)) = value.as_u64().zip(Mesh::new(mesh).asset())
        {
            walk.scan.note(value, Finding::ModelPart { asset: asset.into(), list, index });
        }
    }
}

fn keys_agree<'a>(value: Value<'a>, walk: &mut Walk<'_, 'a>) {
    let track = Track::new(value);
    let (Some(times), Some(values)) = (track.times(), track.values()) else { return };
    if times.value().len() != values.value().len() {
        let message =
            format!("the track has {} times but {} values", times.value().len(), values.value().len());
        walk.malformed(values.value(), message, "Give one list of numbers for each time.");
    }
    if !times.iter().is_sorted_by(|a, b| a < b) {
        walk.malformed(
            times.value(),
            "a track's times must increase",
            "Sort the keys, and drop repeated times.",
        );
    }
    let Some(property) = track.property() else { return };
    let count = if property == Property::Rotation { 4 } else { 3 };
    if let Some(odd) = values.value().items().find(|key| key.len() != count) {
        walk.malformed(odd, format!("a {} has {count} numbers", property.as_str()), "Correct the key.");
    }
}

fn note_overrides<'a>(value: Value<'a>, walk: &mut Walk<'_, 'a>) {
    let instance = PrefabComponent::new(value);
    let (Some(alias), Some(overrides)) = (instance.resource(), instance.overrides()) else { return };
    for (entity, patch) in overrides.iter() {
        let scope = walk.scan.scope_of(&alias);
        walk.scan.note(patch.value(), Finding::Override { scope, entity: entity.into() });
    }
}

fn scan_others<'a>(components: Value<'a>, walk: &mut Walk<'_, 'a>) {
    for (name, component) in components.members() {
        let provider = walk.scan.providers.for_component(&name);
        match provider {
            Some(provider) => provider.scan(component, walk.scan),
            None if Components::FIELDS
                .iter()
                .any(|field| is_same_key(field.key.as_bytes(), name.as_bytes())) => {}
            None => crate::mention::scan_value(component, walk.scan),
        }
    }
}
