//! Where the results of cooking are kept.
