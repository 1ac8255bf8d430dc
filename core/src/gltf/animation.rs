//! Making an animation.

use super::json::{JsonBuf, object};

/// An animation that is built channel by channel, each with a sampler of its own.
#[derive(Default)]
pub(crate) struct AnimationBuilder {
    samplers: Vec<JsonBuf>,
    channels: Vec<JsonBuf>,
}

impl AnimationBuilder {
    /// Animates the property `path` of a node, given the accessors of the times and of the values.
    pub fn add_channel(
        &mut self,
        node: usize,
        path: &str,
        [input, output]: [usize; 2],
        interpolation: Option<&str>,
    ) {
        let target = object! { "node": node, "path": path };
        self.channels.push(object! { "sampler": self.samplers.len(), "target": target });
        self.samplers.push(object! { "input": input, "output": output, "interpolation": interpolation });
    }

    /// Returns the animation, unless it has no channel.
    pub fn finish(self, name: &str) -> Option<JsonBuf> {
        let Self { samplers, channels } = self;
        (!channels.is_empty()).then(|| object! { "name": name, "samplers": samplers, "channels": channels })
    }
}
