//! Tiled's XML.

use scenekeep_core::{Options, check, project};

use super::{MOMENT, assert_explained, at, exports};

/// A map exports or is refused, and moving it breaks nothing that was whole.
pub fn tiled(bytes: &[u8]) {
    let mut host = super::project(&[("x.tmx", bytes)]);
    exports(&mut host, "x.tmx");
    let was_whole = check::check(at("x.tmx"), Options::default()).run(&mut host).is_ok();
    if let Ok(moved) =
        project::move_path(at("x.tmx"), at("maps/x.tmx"), Options::default(), MOMENT).run(&mut host)
    {
        assert_explained(&moved.problems);
        assert!(!was_whole || check::check(at("maps/x.tmx"), Options::default()).run(&mut host).is_ok());
    }
}
