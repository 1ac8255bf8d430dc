//! What acts on a whole project, closed documents included.

mod backups;
mod lists;
mod moving;
mod rewriting;
mod survey;

pub use moving::{MovePlan, Moved, move_path, plan_move};
