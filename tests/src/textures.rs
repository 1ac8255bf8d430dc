//! Projects of textures, for the cache.

/// Cooks every TGA beside it as BC7.
pub const PLAN: &str = r#"{"format": "scenekeep.export", "version": 1, "files": ["*.tga"], "target": "desktop",
    "import": {"*.tga": {"importer": "texture"}}}"#;

/// A square image of noise, which takes no time to make.
pub fn tga(seed: u64, side: u16) -> Vec<u8> {
    let mut row = vec![0; 3 * usize::from(side)];
    fastrand::Rng::with_seed(seed).fill(&mut row);
    let side_bytes = side.to_le_bytes();
    let header = [&[0, 0, 2][..], &[0; 9], &side_bytes, &side_bytes, &[24, 0x20]].concat();
    [header, row.repeat(side.into())].concat()
}
