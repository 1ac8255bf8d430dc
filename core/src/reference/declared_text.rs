//! Regular expressions that find names in any text format.
