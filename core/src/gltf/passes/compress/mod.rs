//! The passes that make a finished document small to store. They come last: [`join_views`] or [`compress`], then [`minify`].

mod filters;
mod join_views;
mod meshopt;
mod minify;
mod pinned;
mod roles;
mod streams;
#[cfg(test)]
mod tests;

pub(crate) use join_views::join_views;
pub(crate) use meshopt::compress;
pub(crate) use minify::minify;
