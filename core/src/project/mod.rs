//! What acts on a whole project, closed documents included: making, opening and copying one, its asset registry, moving
//! its files and mending its names.

mod backups;
mod gather;
mod git;
mod lists;
mod mending;
mod moves;
mod moving;
mod opening;
mod registry;
mod rewriting;
mod scaffold;
mod settle;
mod survey;
mod twins;

pub(crate) use gather::{Everything, named};
pub(crate) use lists::takers;
pub use mending::Mend;
pub(crate) use mending::mending;
pub use moving::{MovePlan, Moved, move_path, plan_move};
use opening::not_a_project;
pub use opening::{open, open_copy, save_as};
pub use registry::{AssetImport, NewAsset};
pub use scaffold::{Created, DescriptorFormat, MERGE_DRIVER_SETUP, Scaffold, create};
pub(crate) use survey::{Survey, adopt_plans};
