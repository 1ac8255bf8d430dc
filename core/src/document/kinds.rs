//! The fields of each kind of document, beyond its [`Header`](super::Header).

use super::{Color, Entity, Extent, Kind, List, Map, Shape, Text, Walk, choice, view};
use crate::json::Value;
use crate::problem::{Code, Problem};
use crate::reference::{Finding, Role};

const FILE: Shape = Shape::File(Role::File);
const MODEL: Shape = Shape::File(Role::Model);
const MATERIAL: Shape = Shape::Alias(Kind::Material);

choice! {
    /// How a material's alpha is used, as in glTF.
    pub enum AlphaMode { Opaque "OPAQUE", Mask "MASK", Blend "BLEND" }
    /// The form of a body.
    pub enum BodyType { Box "box", Sphere "sphere", Capsule "capsule", Mesh "mesh" }
}

view! {
    /// A level.
    pub struct World {
        /// The game's own settings for the level.
        settings "settings": Value<'a> = Shape::Settings,
        /// A flat, ordered list. A child may come before its parent.
        entities "entities": List<'a, Entity<'a>> = Shape::Entities,
    }

    /// Entities that can be placed many times.
    pub struct Prefab {
        /// A flat, ordered list. A child may come before its parent.
        entities "entities": List<'a, Entity<'a>> = Shape::Entities,
    }

    /// How a surface looks.
    pub struct Material, rule one_shader {
        /// The material that this one starts from.
        parent "parent": Text<'a> = Shape::Nested(Kind::Material),
        /// A shader of the project.
        shader "shader": Text<'a> = Shape::Alias(Kind::Shader),
        /// A shader that the engine supplies, in place of `shader`.
        engine_shader "engineShader": Text<'a>,
        /// The shader's inputs.
        values "values": MaterialValues<'a>,
        /// A file for each slot: baseColor, normal, metallicRoughness, occlusion, emissive or any other.
        textures "textures": Map<'a, Text<'a>> = Shape::Map(&FILE),
    }

    /// A material's inputs, as in glTF. A custom shader may have more.
    pub struct MaterialValues {
        /// The linear colour and alpha.
        base_color "baseColor": Color,
        /// 0 for a dielectric and 1 for a metal.
        metallic "metallic": f64 = Shape::FRACTION,
        /// 0 for a mirror and 1 for a matte surface.
        roughness "roughness": f64 = Shape::FRACTION,
        /// The linear colour given off.
        emissive "emissive": [f64; 3],
        /// How alpha is used.
        alpha_mode "alphaMode": AlphaMode,
        /// The alpha below which `MASK` draws nothing.
        alpha_cutoff "alphaCutoff": f64 = Shape::NOT_NEGATIVE,
        /// Whether back faces are drawn.
        double_sided "doubleSided": bool,
    }

    /// Audio clips and how they play.
    pub struct Sound {
        /// The audio files.
        clips "clips": List<'a, Text<'a>> = Shape::List(&FILE),
        /// The gain, where 1 changes nothing.
        volume "volume": f64 = Shape::NOT_NEGATIVE,
        /// Whether it repeats.
        looped "loop": bool,
        /// The mixer bus that it plays on.
        bus "bus": Text<'a>,
    }

    /// A particle emitter.
    pub struct Particles {
        /// The particles' material.
        material "material": Text<'a> = MATERIAL,
        /// The particles' image.
        texture "texture": Text<'a> = FILE,
        /// Particles a second.
        rate "rate": f64 = Shape::NOT_NEGATIVE,
        /// Seconds that each lives.
        lifetime "lifetime": f64 = Shape::NOT_NEGATIVE,
    }

    /// A rigid body.
    pub struct Physics {
        /// What it collides as.
        shape "shape": Body<'a>,
        /// Kilograms.
        mass "mass": f64 = Shape::NOT_NEGATIVE,
        /// The coefficient of friction.
        friction "friction": f64 = Shape::NOT_NEGATIVE,
        /// How much speed a bounce keeps.
        restitution "restitution": f64 = Shape::NOT_NEGATIVE,
    }

    /// A collision shape.
    pub struct Body {
        /// Its form.
        kind "type": BodyType,
        /// A box's full size.
        size "size": Extent,
        /// A sphere's or capsule's radius.
        radius "radius": f64 = Shape::NOT_NEGATIVE,
        /// A capsule's height.
        height "height": f64 = Shape::NOT_NEGATIVE,
        /// A mesh's model.
        asset "asset": Text<'a> = MODEL,
    }

    /// A model with its materials swapped.
    pub struct Appearance {
        /// The model.
        model "model": Text<'a> = MODEL,
        /// For a material's name in the model, the material that replaces it.
        materials "materials": Map<'a, Text<'a>> = Shape::Map(&MATERIAL),
    }

    /// Named clips of a model.
    pub struct Animations {
        /// The model that holds the animations.
        source "source": Text<'a> = MODEL,
        /// The clips, by the game's names for them.
        clips "clips": Map<'a, Clip<'a>>,
    }

    /// One animation and how it plays.
    pub struct Clip {
        /// Its name in the model.
        clip "clip": Text<'a>,
        /// Whether it repeats.
        looped "loop": bool,
        /// The rate, where 1 is as authored.
        speed "speed": f64,
        /// Whether it moves its entity.
        root_motion "rootMotion": bool,
        /// Moments that the game is told of.
        events "events": List<'a, ClipEvent<'a>>,
    }

    /// A moment in a clip.
    pub struct ClipEvent {
        /// Seconds from the start.
        time "time": f64 = Shape::NOT_NEGATIVE,
        /// What the game is told.
        name "name": Text<'a>,
    }

    /// A height field.
    pub struct Terrain {
        /// An image whose brightness is the height.
        heightmap "heightmap": Text<'a> = FILE,
        /// The full size.
        size "size": Extent,
        /// What covers it, from the bottom up.
        layers "layers": List<'a, TerrainLayer<'a>>,
    }

    /// One covering of a terrain.
    pub struct TerrainLayer {
        /// Its material.
        material "material": Text<'a> = MATERIAL,
        /// An image that says where it shows.
        mask "mask": Text<'a> = FILE,
    }

    /// Compiled shader stages.
    pub struct Shader {
        /// The stages, by any names, such as vertex, fragment or shadow.
        stages "stages": Map<'a, ShaderStage<'a>>,
    }

    /// One stage of a shader.
    pub struct ShaderStage, rule compiled {
        /// The compiled stage. An export fails without it.
        bytecode "bytecode": Text<'a> = FILE,
        /// The file that it was compiled from, which is never exported.
        source "source": Text<'a> = Shape::File(Role::Source),
    }
}

fn one_shader<'a>(value: Value<'a>, walk: &mut Walk<'_, 'a>) {
    let material = Material::new(value);
    if let Some(name) = material.engine_shader().filter(|name| !name.is_empty()) {
        walk.scan.note(value, Finding::EngineShader(name.into()));
        if let Some(shader) =
            value.field("shader").filter(|_| material.shader().is_some_and(|alias| !alias.is_empty()))
        {
            walk.malformed(
                shader,
                "a material has `shader` or `engineShader`, not both",
                "Remove one of the two.",
            );
        }
    }
}

fn compiled<'a>(stage: Value<'a>, walk: &mut Walk<'_, 'a>) {
    if ShaderStage::new(stage).bytecode().is_none_or(|name| name.is_empty()) {
        let hint = "Compile the stage, and name the result in `bytecode`.";
        let problem = Problem::error(Code::UncompiledShader, "this shader stage has no bytecode", hint);
        walk.scan.note(stage, Finding::ShippingProblem(problem));
    }
}
