//! Making an animation.

use super::document::Document;
use super::json::{JsonBuf, object};

/// An animation that is built channel by channel, each with a sampler of its own.
#[derive(Default)]
pub(crate) struct AnimationBuilder {
    samplers: Vec<JsonBuf>,
    channels: Vec<JsonBuf>,
}

impl AnimationBuilder {
    /// Animates the property `path` of a node, given the accessors of the times and of the values.
    pub fn add_channel(&mut self, node: usize, path: &str, keys: [usize; 2], interpolation: Option<&str>) {
        self.add(object! { "node": node, "path": path }, keys, interpolation);
    }

    /// The same for any other property of `document`, which a JSON Pointer names.
    #[cfg_attr(not(feature = "fbx"), allow(dead_code))]
    pub fn add_pointer(
        &mut self,
        document: &mut Document,
        pointer: String,
        keys: [usize; 2],
        interpolation: Option<&str>,
    ) {
        document.use_extension("KHR_animation_pointer");
        let extensions = object! { "KHR_animation_pointer": object! { "pointer": pointer } };
        self.add(object! { "path": "pointer", "extensions": extensions }, keys, interpolation);
    }

    fn add(&mut self, target: JsonBuf, [input, output]: [usize; 2], interpolation: Option<&str>) {
        self.channels.push(object! { "sampler": self.samplers.len(), "target": target });
        self.samplers.push(object! { "input": input, "output": output, "interpolation": interpolation });
    }

    /// Returns the animation, unless it has no channel.
    pub fn finish(self, name: &str) -> Option<JsonBuf> {
        let Self { samplers, channels } = self;
        (!channels.is_empty()).then(|| object! { "name": name, "samplers": samplers, "channels": channels })
    }
}
