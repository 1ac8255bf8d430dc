//! The workspace as an editor uses it, and the `mv` and `merge` commands.

mod editing {
    mod deleting;
    mod drafts;
    mod fixture;
    mod history;
    mod merge;
    mod model;
    mod mv;
    mod outside;
    mod races;
    mod relocation;
    mod rules;
    mod saving;
    mod snapshots;
}
