#!/usr/bin/env bash
# Real Ninja and Make rebuild exactly what changed, by the depfiles of `convert` and `pack`.
# shellcheck source=tests/judges/setup
. tests/judges/setup
need_packages ninja-build make

mkdir "$scratch/bin"
ln -s "$SCENEKEEP" "$scratch/bin/scenekeep"
PATH=$scratch/bin:$PATH
cp -r testdata/cook testdata/courtyard "$scratch"
cd "$scratch/cook"

# Runs a command that changes the project, and then each tool, which must make just the named outputs.
after() {
  local expected=$1 tool made
  shift
  # File times move in ticks of some milliseconds.
  sleep 0.05
  "$@"
  for tool in ninja make; do
    made=$("$tool" | sed -nE 's/^(Wrote|Packed .* into) [a-z-]+\/([a-z.]+) .*/\2/p' | sort | xargs)
    [ "$made" = "$expected" ] || fail "after '$*', $tool made '$made', not '$expected'"
  done
}

after "arcade.glb courtyard.skpack lantern.glb" true
after "" true
after "arcade.glb courtyard.skpack" touch "../courtyard/textures/cut stone.png"
after "courtyard.skpack" touch ../courtyard/textures/droplet.png
after "" touch ../courtyard/shaders/ripples.glsl ../courtyard/notes.txt
# shellcheck disable=SC2016
odd='../courtyard/scripts/höhe #1 $x (new).lua'
after "courtyard.skpack" touch "$odd"
after "" true
after "courtyard.skpack" touch "$odd"
after "courtyard.skpack" rm "$odd"
after "" true
after "courtyard.skpack" touch ../courtyard/scripts/10%.lua
after "" true
after "courtyard.skpack" touch ../courtyard/scripts/10%.lua
after "courtyard.skpack" touch "../courtyard/scripts/take[1].lua"
after "" true
after "courtyard.skpack" touch "../courtyard/scripts/take[1].lua"
echo "Ninja and Make each rebuilt only what had changed."
