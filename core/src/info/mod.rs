//! What a model, a level or a package holds.
