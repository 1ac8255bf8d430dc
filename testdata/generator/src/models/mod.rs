//! One module for each model. Unless it says otherwise, a model stands on the origin and faces +Z.

mod arcade;
mod banner;
mod countryside;
mod fountain;
mod lantern;
mod paving;
mod plants;
mod tower;

pub use arcade::arcade;
pub use banner::banner;
pub use countryside::countryside;
pub use fountain::fountain;
pub use lantern::lantern;
pub use paving::paving;
pub use plants::plants;
pub use tower::tower;
