//! Tiled's and LDtk's files, with no configuration.
