//! A chain of joints, and the clips that send a wave along it.

use std::f32::consts::TAU;

use gltf_json::accessor::Type;
use gltf_json::animation::{Channel, Interpolation, Property, Sampler, Target};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Animation, Index, Node, Skin};

use super::Model;
use crate::shape::{Point, Shape};

const KEYS: u8 = 12;

/// Joints along +X from the origin, `spacing` apart. The first never moves.
pub struct Rig {
    pub joints: &'static [&'static str],
    pub spacing: f32,
}

/// One period of a wave, so that it loops.
pub struct Clip {
    pub name: &'static str,
    pub seconds: f32,
    /// How far each joint turns about Y, in radians.
    pub swing: f32,
}

impl Rig {
    /// The joints and weights of a vertex. Whatever lies near the origin is rigid.
    pub(super) fn bind(&self, [x, _, _]: Point) -> ([u8; 4], [f32; 4]) {
        let along = (x / self.spacing - 0.5).clamp(0.0, (self.joints.len() - 1) as f32);
        let (joint, share) = (along as u8, along.fract());
        // glTF wants joint 0 wherever the weight is 0.
        let next = if share > 0.0 { joint + 1 } else { 0 };
        ([joint, next, 0, 0], [1.0 - share, share, 0.0, 0.0])
    }
}

impl Model {
    pub fn skinned(name: &str, shape: &Shape, rig: &Rig, clips: &[Clip]) -> Self {
        let mut model = Self::default();
        let skin = model.skin(rig);
        let mesh = model.mesh(name, shape, Some(rig));
        model.show(Node { name: Some(name.into()), mesh: Some(mesh), skin: Some(skin), ..Node::default() });
        for clip in clips {
            model.animate(skin, clip);
        }
        model
    }

    fn skin(&mut self, rig: &Rig) -> Index<Skin> {
        let (mut joints, mut inverse_binds) = (Vec::<Index<Node>>::new(), Vec::new());
        for (link, &name) in rig.joints.iter().enumerate() {
            let translation = (link > 0).then_some([rig.spacing, 0.0, 0.0]);
            let joint = self.root.push(Node { name: Some(name.into()), translation, ..Node::default() });
            match joints.last() {
                Some(parent) => self.root.nodes[parent.value()].children = Some(vec![joint]),
                None => self.scene.push(joint),
            }
            joints.push(joint);
            let x = -rig.spacing * link as f32;
            inverse_binds.extend([
                [1.0, 0.0, 0.0, 0.0],
                [0.0, 1.0, 0.0, 0.0],
                [0.0, 0.0, 1.0, 0.0],
                [x, 0.0, 0.0, 1.0],
            ]);
        }
        let inverse_bind_matrices = Some(self.floats(Type::Mat4, inverse_binds.as_flattened(), None));
        self.root.push(Skin {
            joints,
            inverse_bind_matrices,
            skeleton: None,
            name: None,
            extensions: None,
            extras: None,
        })
    }

    fn animate(&mut self, skin: Index<Skin>, clip: &Clip) {
        let times: Vec<_> = (0..=KEYS).map(|key| clip.seconds * f32::from(key) / f32::from(KEYS)).collect();
        let input = self.bounded(Type::Scalar, &times, None);
        let (mut channels, mut samplers) = (Vec::new(), Vec::new());
        for (link, node) in self.root.skins[skin.value()].joints.clone().into_iter().enumerate().skip(1) {
            let rotation = |key| {
                let phase = TAU * f32::from(key % KEYS) / f32::from(KEYS) - 1.6 * link as f32;
                let (sin, cos) = libm::sincosf(clip.swing * libm::sinf(phase) / 2.0);
                [0.0, sin, 0.0, cos]
            };
            let output = self.floats(Type::Vec4, &(0..=KEYS).flat_map(rotation).collect::<Vec<_>>(), None);
            let interpolation = Valid(Interpolation::Linear);
            let sampler = Index::push(
                &mut samplers,
                Sampler { input, output, interpolation, extensions: None, extras: None },
            );
            let target = Target { node, path: Valid(Property::Rotation), extensions: None, extras: None };
            channels.push(Channel { sampler, target, extensions: None, extras: None });
        }
        self.root.push(Animation {
            name: Some(clip.name.into()),
            channels,
            samplers,
            extensions: None,
            extras: None,
        });
    }
}
