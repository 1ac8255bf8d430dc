//! Packages, patches, zips and depfiles.

mod packages {
    mod commands;
    mod cooking;
    mod damage;
    mod fixture;
    mod importing;
    mod patches;
    mod reading;
    mod zips;
}
