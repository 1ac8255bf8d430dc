//! Makes the binary files of the courtyard project. Its documents are source files, and are left alone.
//!
//! Every host must make the same bytes, so all trigonometry goes through `libm` and all chance through `noise`.

mod bytecode;
mod gltf;
mod landscape;
mod models;
mod noise;
mod paint;
mod shape;
mod solids;
mod sounds;
mod textures;

use std::path::{Path, PathBuf};
use std::{fs, io};

fn main() -> io::Result<()> {
    for (name, bytes) in files() {
        let path = project().join(name);
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        fs::write(path, &bytes)?;
        println!("{:>7}  {name}", bytes.len());
    }
    Ok(())
}

fn project() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../courtyard")
}

fn files() -> Vec<(&'static str, Vec<u8>)> {
    let (arcade, arcade_buffer) = models::arcade().into_gltf("arcade.bin");
    vec![
        ("models/arcade.gltf", arcade),
        ("models/arcade.bin", arcade_buffer),
        ("models/banner.glb", models::banner().into_glb()),
        ("models/countryside.glb", models::countryside().into_glb()),
        ("models/fountain.glb", models::fountain().into_glb()),
        ("models/lantern.glb", models::lantern().into_glb()),
        ("models/paving.glb", models::paving().into_glb()),
        ("models/plants.glb", models::plants().into_glb()),
        ("models/tower.glb", models::tower().into_glb()),
        ("shaders/ripples.fragment.bin", bytecode::placeholder("fragment")),
        ("shaders/ripples.vertex.bin", bytecode::placeholder("vertex")),
        ("sounds/bell.wav", sounds::bell()),
        ("sounds/footstep.wav", sounds::footstep()),
        ("sounds/water.wav", sounds::water()),
        ("terrain/fields.png", landscape::fields()),
        ("terrain/heights.png", landscape::heightmap()),
        ("terrain/summits.png", landscape::summits()),
        ("textures/chequer.png", textures::chequer()),
        ("textures/cut stone.png", textures::cut_stone()),
        ("textures/droplet.png", textures::droplet()),
        ("textures/moss.png", textures::moss()),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn committed_files_are_what_the_generator_makes() {
        let stale: Vec<_> = files()
            .into_iter()
            .filter(|(name, bytes)| !fs::read(project().join(name)).is_ok_and(|found| found == *bytes))
            .map(|(name, _)| name)
            .collect();
        assert!(stale.is_empty(), "run `cargo run -p courtyard-generator` to rewrite {stale:?}");
    }
}
