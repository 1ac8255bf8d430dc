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

/// What a cook gained.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "CookReport"))]
#[non_exhaustive]
pub struct Report {
    /// With no target.
    pub before: Totals,
    /// With the target.
    pub after: Totals,
}
