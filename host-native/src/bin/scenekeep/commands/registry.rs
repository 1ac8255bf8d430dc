use std::path::Path;

use scenekeep::save::SaveError;
use scenekeep::{Options, host_path};
use scenekeep_core::api::RegistryResult;
use scenekeep_core::project::RegisteredAsset;

use super::{Context, source};
use crate::outcome::Outcome;
use crate::print::plain;

/// List the current project's registered assets, rename one, or take one out
#[derive(clap::Args)]
pub struct Registry {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show each asset's id, kind, name and file. This is the default
    List,
    /// Give an asset another name. Its id and its file stay
    Rename {
        /// The asset's id, file or name
        asset: String,
        /// Its new name
        name: String,
    },
    /// Take an asset out of the registry. Its file stays
    Remove {
        /// The asset's id, file or name
        asset: String,
    },
}

/// `asset` as the registry spells it: the path of a file starts from the root there.
fn from_root(asset: &str, options: &Options) -> Result<String, SaveError> {
    if !Path::new(asset).is_file() {
        return Ok(asset.into());
    }
    let root = host_path(source::project_for(options))?;
    Ok(host_path(asset)?.inside(&root).map_or_else(|| asset.into(), |path| path.to_string()))
}

fn table(assets: &[RegisteredAsset]) -> String {
    let cells = |asset: &RegisteredAsset| {
        [&asset.id, &asset.kind, &asset.name].map(|cell| plain(cell.as_deref().unwrap_or("-")))
    };
    let width = |column: usize| assets.iter().map(|asset| cells(asset)[column].chars().count().min(40)).max();
    let [id_width, kind_width, name_width] = [0, 1, 2].map(|column| width(column).unwrap_or(0));
    let row = |asset: &RegisteredAsset| {
        let [id, kind, name] = cells(asset);
        format!("{id:id_width$}  {kind:kind_width$}  {name:name_width$}  {}\n", plain(&asset.path))
    };
    if assets.is_empty() { "The registry is empty.\n".into() } else { assets.iter().map(row).collect() }
}

impl Registry {
    pub fn run(&self, context: Context) -> Outcome {
        self.attempt(context).unwrap_or_else(Outcome::from)
    }

    fn attempt(&self, Context { mut disk, options }: Context) -> Result<Outcome, SaveError> {
        let (text, assets) = match &self.action {
            None | Some(Action::List) => {
                let assets = disk.assets(".", options)?;
                (table(&assets), assets)
            }
            Some(Action::Rename { asset, name }) => {
                let asset = from_root(asset, &options)?;
                let asset = disk.rename_asset(".", &asset, name, options)?;
                (plain(&format!("{} is now called {name}.", asset.path)) + "\n", vec![asset])
            }
            Some(Action::Remove { asset }) => {
                let asset = from_root(asset, &options)?;
                let asset = disk.unregister_asset(".", &asset, options)?;
                (
                    plain(&format!("Took {} out of the registry. The file stays.", asset.path)) + "\n",
                    vec![asset],
                )
            }
        };
        Ok(Outcome::new(Vec::new(), text).with(RegistryResult { assets }))
    }
}
