//! A game loop that loads the courtyard from a package, changes level and frees it all.
//!
//! `cargo run -p scenekeep --example game [PACKAGE]`. With no package, it packs the sample project first.

use std::error::Error;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use scenekeep::document::{Document, World};
use scenekeep::package::{Item, Settings, Writer};
use scenekeep::resources::{EventKind, Handle, LoadOptions, Model, Resources, Status};
use scenekeep::{Disk, HostPath, Options};

const FRAME: Duration = Duration::from_millis(16);
const LEVELS: [&str; 2] = ["/Game/levels/main.world", "/Game/levels/tower.world"];
const FRAMES_PER_LEVEL: u32 = 3;

/// A second level, as a download would add it. It uses a model of the first package.
const TOWER: &str = r#"{
  "format": "scenekeep.world", "version": 1, "id": "0c7d1f0e-6a53-4b8e-9d21-3f5a7c9e1b42", "name": "Tower",
  "entities": [{"id": "tower", "components": {"mesh": {"asset": "../models/tower.glb"}}}]
}"#;

/// A level that is ready to draw.
struct Level {
    name: String,
    /// Keeps all that the level needs.
    _world: Handle<Document>,
    models: Vec<Handle<Model>>,
}

impl Level {
    fn new(world: Handle<Document>) -> Result<Self, Box<dyn Error>> {
        let document = world.wait()?;
        let entities = World::new(document.value()).entities();
        let assets = entities
            .iter()
            .flat_map(|list| list.iter())
            .filter_map(|entity| entity.components()?.mesh()?.asset());
        let models = assets.filter_map(|asset| world.dependency(&asset)).collect();
        Ok(Self { name: document.header().name().unwrap_or_default().into(), _world: world, models })
    }

    /// Stands in for a renderer. It asks each handle anew, so a model that was reloaded shows at once.
    fn draw(&self) -> usize {
        self.models.iter().filter_map(|model| Some(model.get()?.json().get("meshes")?.len())).sum()
    }
}

/// Plays each level of the game in `package`, and says what happens.
pub fn play(package: &Path, out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let resources = Resources::new();
    let events = resources.events();
    // While the game is being made, `mount_folder` goes here, and nothing else changes.
    resources.mount_package("/Game/", package)?;
    let tower = Item::new("levels/tower.world".parse()?, TOWER).depends_on("models/tower.glb".parse()?);
    resources.mount_source(
        "/Game/",
        HostPath::new("/tower.skpack"),
        Writer::new().with(tower).to_bytes()?,
    )?;

    // With no internal reference, a level goes when its handle does.
    let load = |name: &str| resources.load_with::<Document>(name, LoadOptions::default().keep(false));
    let mut coming = LEVELS.into_iter();
    let (mut next, mut level, mut frames) = (coming.next().map(load), None::<Level>, 0);
    let (mut loaded, mut freed) = (0, 0);
    while next.is_some() || level.is_some() {
        // The old level is drawn until the new one is whole, so what they share is never read twice.
        match next.as_ref().map(Handle::status_with_dependencies) {
            Some(Status::Loaded) => (level, frames) = (next.take().map(Level::new).transpose()?, 0),
            Some(Status::Failed(error)) => return Err(error.into()),
            Some(Status::Loading) => {}
            None if frames >= FRAMES_PER_LEVEL => {
                next = coming.next().map(load);
                level = level.filter(|_| next.is_some());
            }
            None => {}
        }
        for event in events.try_iter() {
            loaded += usize::from(event.kind == EventKind::Loaded);
            freed += usize::from(event.kind == EventKind::Destroyed);
        }
        if let Some(level) = &level {
            let meshes = level.draw();
            if frames == 0 {
                writeln!(
                    out,
                    "{}: {meshes} meshes drawn; {loaded} resources loaded, {freed} freed",
                    level.name
                )?;
            }
            frames += 1;
        }
        std::thread::sleep(FRAME);
    }
    writeln!(out, "The end: {loaded} resources loaded, {freed} freed, {} left", resources.list().len())?;
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let scratch = tempfile::tempdir()?;
    let given = std::env::args_os().nth(1).map(PathBuf::from);
    let package = given.clone().unwrap_or_else(|| scratch.path().join("courtyard.skpack"));
    if given.is_none() {
        let project = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/courtyard");
        Disk::new().pack(project, &package, Settings::default(), Options::default())?;
    }
    play(&package, &mut std::io::stdout())
}
