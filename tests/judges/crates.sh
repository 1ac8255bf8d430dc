#!/usr/bin/env bash
# A new crate that has only the packaged crates, or only a git URL, converts the town, and gets the program's bytes.
# shellcheck source=tests/judges/setup
. tests/judges/setup
need_corpus

crates=(scenekeep-core scenekeep)
cargo package --quiet --locked --allow-dirty --no-verify --target-dir "$scratch" "${crates[@]/#/--package=}"

user=$scratch/user
cargo new --quiet --vcs none "$user"
cat >"$user/src/main.rs" <<'RUST'
use scenekeep::scene::{Format, Settings};
use scenekeep::{Disk, Options};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let (world, glb) = arguments.next().zip(arguments.next()).ok_or("usage: WORLD GLB")?;
    let converted = Disk::new().convert(world, glb, Settings::new(Format::Glb), Options::default())?;
    converted.problems.iter().for_each(|warning| eprintln!("{warning}"));
    Ok(())
}
RUST
printf 'scenekeep = "%s"\n\n[patch.crates-io]\n' "$(cargo pkgid scenekeep | sed 's/.*[@#]//')" >>"$user/Cargo.toml"
for crate in "${crates[@]}"; do
  mkdir "$scratch/$crate"
  # A package's files all have one old time, and Cargo must not take them for those of an earlier run.
  tar -xzf "$scratch/package/$crate"-[0-9]*.crate --touch --strip-components 1 -C "$scratch/$crate"
  for file in LICENSE-APACHE LICENSE-MIT README.md; do cmp "$file" "$scratch/$crate/$file"; done
  echo "$crate.path = \"../$crate\"" >>"$user/Cargo.toml"
done
# With the workspace's versions and profiles, the dependencies that it has compiled serve here too.
cp Cargo.lock "$user"
sed -n '/^\[profile/,$p' Cargo.toml >>"$user/Cargo.toml"

world=$SCENEKEEP_CORPUS/town/levels/main.world
mkdir "$scratch/library" "$scratch/program"
cargo run --quiet --manifest-path "$user/Cargo.toml" -- "$world" "$scratch/library/town.glb"
"$SCENEKEEP" convert "$world" "$scratch/program/town.glb"
cmp "$scratch/library/town.glb" "$scratch/program/town.glb"
echo "$(wc -l <"$user/src/main.rs") lines and the packaged crates give the program's $(wc -c <"$scratch/library/town.glb") bytes."

sed -i "/^\[patch/,/^scenekeep.path/d; s|^scenekeep = .*|scenekeep = { git = \"file://$PWD\", rev = \"$(git rev-parse HEAD)\", default-features = false }|" "$user/Cargo.toml"
mkdir "$scratch/git"
cargo run --quiet --manifest-path "$user/Cargo.toml" -- "$world" "$scratch/git/town.glb"
cmp "$scratch/git/town.glb" "$scratch/program/town.glb"
echo "So does the library from a git URL, without its default features."
