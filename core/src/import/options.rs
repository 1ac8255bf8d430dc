//! How to cook, as far as one place says it: a plan, the caller or a rule.

use crate::cook::{self, Target, TextureCodec};
use crate::export::CookMembers;
use crate::json::Value;

/// Cook settings of which any may be missing. The caller's win over the plan's, and an `import` rule's over both.
///
/// ```
/// use scenekeep_core::import::CookOptions;
/// use scenekeep_core::package::Settings;
///
/// // The plan's target, with smaller textures.
/// let mut options = CookOptions::default();
/// options.max_texture_size = Some(512);
/// let settings = Settings::default().cook(options);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CookOptions {
    /// What to cook for. Without one, nothing is cooked.
    pub target: Option<Target>,
    /// As [`cook::Settings::textures`].
    pub textures: Option<TextureCodec>,
    /// As [`cook::Settings::max_texture_size`].
    pub max_texture_size: Option<u32>,
    /// As [`cook::Settings::clips`].
    pub clips: Option<Vec<String>>,
    /// As [`cook::Settings::simplify`].
    pub simplify: Option<f32>,
    /// As [`cook::Settings::keep_hidden`].
    pub keep_hidden: Option<bool>,
}

impl From<cook::Settings> for CookOptions {
    fn from(settings: cook::Settings) -> Self {
        let cook::Settings { target, textures, max_texture_size, clips, simplify, keep_hidden, .. } =
            settings;
        let (target, keep_hidden) = (Some(target), keep_hidden.then_some(true));
        Self { target, textures, max_texture_size, clips, simplify, keep_hidden }
    }
}

impl CookOptions {
    /// Reads the members of a plan or of a rule. Those that are wrong count as missing.
    pub(super) fn read(object: Value<'_>) -> Self {
        let members = CookMembers::new(object);
        let (target, codec) = (members.target().unwrap_or_default(), members.textures().unwrap_or_default());
        Self {
            target: Target::ALL.iter().copied().find(|known| known.as_str() == target),
            textures: TextureCodec::ALL.iter().copied().find(|known| known.as_str() == codec),
            max_texture_size: members
                .max_texture_size()
                .filter(|pixels| *pixels >= 1.0)
                .map(|pixels| pixels as u32),
            clips: members.clips().map(|names| names.iter().map(Into::into).collect()),
            simplify: members
                .simplify()
                .filter(|error| (0.0..=1.0).contains(error))
                .map(|error| error as f32),
            keep_hidden: members.keep_hidden(),
        }
    }

    /// These, with what they lack taken from `others`.
    pub(super) fn or(&self, others: &Self) -> Self {
        Self {
            target: self.target.or(others.target),
            textures: self.textures.or(others.textures),
            max_texture_size: self.max_texture_size.or(others.max_texture_size),
            clips: self.clips.as_ref().or(others.clips.as_ref()).cloned(),
            simplify: self.simplify.or(others.simplify),
            keep_hidden: self.keep_hidden.or(others.keep_hidden),
        }
    }

    pub(super) fn settings(&self, target: Target) -> cook::Settings {
        let settings = cook::Settings::new(target)
            .textures(self.textures)
            .max_texture_size(self.max_texture_size)
            .simplify(self.simplify)
            .keep_hidden(self.keep_hidden == Some(true));
        self.clips.iter().fold(settings, |settings, names| settings.clips(names))
    }
}
