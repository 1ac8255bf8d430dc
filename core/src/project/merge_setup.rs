//! Telling git to use the merge driver, and noticing a clone that has not been told.
