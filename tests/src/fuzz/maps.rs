//! Tiled's XML.
