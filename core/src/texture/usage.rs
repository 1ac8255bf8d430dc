//! What an image's values stand for, which decides how they are filtered and what an encoder may lose.

use super::texels::TexelKind;

/// How an image is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Usage {
    pub role: Role,
    pub alpha: Alpha,
    /// Whether it is drawn without filtering, as pixel art and palettes are.
    pub is_nearest: bool,
    /// Whether a colour is read as plain numbers too, so that no one colour space is right for it.
    pub is_also_data: bool,
    /// Whether something other than a material may read it, such as a shader that looks its values up in a table.
    pub may_hold_indices: bool,
}

/// What red, green and blue hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A colour in sRGB.
    Color,
    /// A direction in tangent space. Alpha is not read.
    Normal,
    /// One number, in red. No other channel is read.
    Red,
    /// Several numbers, such as occlusion, roughness and metalness.
    Data,
}

/// What the alpha of a colour does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Alpha {
    /// Nothing, or it is a number of its own. The colour shows whatever the alpha.
    Independent,
    /// It is transparency.
    Blend,
    /// What has less than this is cut out.
    Mask(u8),
    /// It is probably transparency, but the colour under it may show.
    Unknown,
}

impl Usage {
    pub(super) fn texel_kind(self) -> TexelKind {
        match (self.role, self.alpha) {
            (Role::Color, Alpha::Independent) => TexelKind::OpaqueSrgb,
            (Role::Color, _) => TexelKind::Srgb,
            (Role::Normal, _) => TexelKind::Normal,
            (Role::Red | Role::Data, _) => TexelKind::Data,
        }
    }
}

#[cfg(test)]
impl Usage {
    pub(crate) fn new(role: Role, alpha: Alpha) -> Self {
        Self { role, alpha, is_nearest: false, is_also_data: false, may_hold_indices: false }
    }
}
