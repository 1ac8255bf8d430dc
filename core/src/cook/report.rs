//! What a model or a level costs.

/// The costs of one file, or of many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "CookTotals"))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Totals {
    /// The size when stored.
    pub bytes: u64,
    /// One for each primitive that is drawn. Instances share one.
    pub draw_calls: u64,
    /// The triangles that are drawn, each instance counted.
    pub triangles: u64,
    /// The bytes of vertices, indices and textures, with their mipmaps, once they are uploaded.
    pub gpu_memory: u64,
}

impl std::ops::AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.draw_calls = self.draw_calls.saturating_add(other.draw_calls);
        self.triangles = self.triangles.saturating_add(other.triangles);
        self.gpu_memory = self.gpu_memory.saturating_add(other.gpu_memory);
    }
}

/// What kind of thing a [`Part`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "CookPartKind"))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PartKind {
    /// A mesh's vertices, indices and instances.
    Mesh,
    /// An image.
    Image,
    /// An animation clip's keys and its JSON.
    Clip,
    /// The rest of the JSON.
    Json,
    /// The rest of the binary data, such as skins and padding.
    Other,
}

/// One thing in a file, and its share of the costs. What several things share counts for the first.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "CookPart"))]
#[non_exhaustive]
pub struct Part {
    /// What it is.
    pub kind: PartKind,
    /// Its name, or else its kind and index, as in `mesh 3`.
    pub name: String,
    /// What it costs.
    #[serde(flatten)]
    pub totals: Totals,
}

/// What a cook gained.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "CookReport"))]
#[non_exhaustive]
pub struct Report {
    /// With no target and no record.
    pub before: Totals,
    /// With the target.
    pub after: Totals,
    /// What `after` is the sum of, the most bytes first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Part>,
}

impl Report {
    /// Sets the size of the result as it was written. Headers and padding count as JSON.
    pub(crate) fn set_size(&mut self, bytes: u64) {
        if let Some(json) = self.parts.iter_mut().find(|part| part.kind == PartKind::Json) {
            json.totals.bytes = (json.totals.bytes + bytes).saturating_sub(self.after.bytes);
        }
        self.parts.sort_by_key(|part| std::cmp::Reverse(part.totals.bytes));
        self.after.bytes = bytes;
    }
}
