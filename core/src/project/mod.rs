//! What acts on a whole project, closed documents included: making, opening and copying one, its asset registry, moving
//! its files and fixing its names.

mod companions;
mod copy_set;
mod corrections;
mod duplicate_ids;
mod earlier_versions;
mod fixes;
mod git;
mod godot_cache;
mod godot_copies;
mod godot_fixes;
mod godot_traces;
mod lists;
mod merge_driver;
pub mod merge_setup;
mod move_checks;
mod move_godot;
mod move_mentions;
mod move_save;
mod move_sources;
mod moved_files;
mod moving;
mod opening;
mod registry;
mod scaffold;
mod sidecars;
mod write_project;

pub(crate) use copy_set::Everything;
pub(crate) use earlier_versions::rewrite_earlier_versions;
pub use fixes::Fix;
pub(crate) use fixes::plan_fixes;
pub(crate) use lists::plan_lines;
pub use merge_driver::merge_files;
pub use move_mentions::{PossibleMention, RewrittenMention};
pub use moving::{MovePlan, Moved, move_into, move_path, plan_move, plan_move_into};
pub use opening::{find_root, open, open_copy, save_as};
pub use registry::{AssetImport, NewAsset};
pub use scaffold::{DescriptorFormat, MERGE_DRIVER_SETUP, Scaffold, create};
pub use write_project::Created;
