#!/usr/bin/env bash
# The real Godot 4 and 3 load every scene, resource and script of our samples, and play them the same:
# after every folder is moved, after everything unused is deleted, and in the export.
# shellcheck source=tests/judges/setup
. tests/judges/setup
# shellcheck source=tests/judges/engines
. tests/judges/engines
need_packages jq
need_engines godot godot3-server

scripts=$PWD/tests/judges/godot
export XDG_CONFIG_HOME=$scratch/home XDG_DATA_HOME=$scratch/home XDG_CACHE_HOME=$scratch/home

# Imports a copy of a project, in PROJECT.imported, then loads each file and plays the game. Godot's exit status tells nothing.
observe() {
  local copy=$1.imported
  cp -r "$1" "$copy"
  if [ "$version" = 4 ]; then
    timeout 60 godot --headless --path "$copy" --import >/dev/null 2>&1
    timeout 30 godot --headless --path "$copy" --script "$scripts/load4.gd"
    timeout 30 godot --headless --path "$copy" --quit-after 3
  else
    { timeout 30 godot3-server --path "$copy" --editor --script "$scripts/import3.gd"; } >/dev/null 2>&1
    timeout 30 godot3-server --path "$copy" --script "$scripts/load3.gd"
    timeout 30 godot3-server --path "$copy" --quit
  fi
}

# Prints what is wrong with a project, which should have this many files that load.
faults() {
  local project=$1 count=$2
  observe "$project" >"$project.log" 2>&1 || true
  # Godot 3's server complains so about any project.
  grep -E 'BROKEN|ERROR|WARNING' "$project.log" | grep -vE 'NULL RID|at exit' || true
  diff <(grep '^game: ' "$original.log") <(grep '^game: ' "$project.log") || true
  [ "$(grep '^loaded ' "$project.log" | grep -cv scenekeep-manifest)" = "$count" ] || echo "it should have $count files that load"
}

passes() {
  local found
  found=$(faults "$@")
  [ -z "$found" ] || fail "Godot $version finds fault with $(basename "$1"):"$'\n'"$found"
  "$SCENEKEEP" check --strict "$1" >/dev/null || fail "check finds fault with $(basename "$1")"
}

copy_of_sample() {
  cp -r "testdata/$sample" "$scratch/$version-$1"
  echo "$scratch/$version-$1"
}

judge() {
  local version=$1 sample=$2 all=$3 used=$4 original project folder file
  original=$(copy_of_sample original)
  passes "$original" "$all"
  grep -q '^game: ' "$original.log" || fail "the sample for Godot $version does not play"

  project=$(copy_of_sample moved)
  for folder in "$project"/*/; do
    # Godot looks for plugins there and nowhere else.
    if [ "$(basename "$folder")" != addons ]; then
      "$SCENEKEEP" mv "$folder" "$project/game's höhe/$(basename "$folder")"
    fi
  done >"$project.moves"
  # A path that code builds is listed, and left for its author to change.
  if [ "$version" = 4 ]; then
    grep -qF 'audio.gd:10: play("res://sounds/steps/step_%d.wav"' "$project.moves" || fail "mv does not list a built path"
    sed -i "s|res://sounds/steps/|res://game's höhe/sounds/steps/|" "$project/game's höhe/autoload/audio.gd"
  fi
  for file in "$project"/{main.gd,main.tscn,*.tres}; do
    if [ -e "$file" ]; then "$SCENEKEEP" mv "$file" "$project/start/$(basename "$file")" >/dev/null; fi
  done
  passes "$project" "$all"
  diff -r -x .godot -x .import -x .scenekeep -x '*.translation' "$project" "$project.imported" ||
    fail "Godot $version changes files after a move"

  project=$(copy_of_sample pruned)
  "$SCENEKEEP" deps --unused --json "$project" | jq -r '.unused[]' | while read -r file; do
    rm -f "$project/$file"{,.import,.uid}
  done
  [ -z "$(find "$project/unused" -type f)" ] || fail "some unused files are not listed"
  passes "$project" "$used"

  "$SCENEKEEP" export "$original" "$scratch/$version-export" >/dev/null
  passes "$scratch/$version-export" "$used"

  # The judge must see what only a path, a class's name or a binary file's table leads to.
  for file in actors/health.gd art/stone.png levels/cave.scn; do
    project=$(copy_of_sample "without-$(basename "$file")")
    mv "$project/$file" "$project/$file.away"
    faults "$project" "$((all - 1))" | grep -E 'BROKEN|^< game' >/dev/null || fail "the judge does not miss $file"
  done
  echo "Godot $version loads $all files after the moves, and $used without the unused ones and in the export."
}

judge 4 godot 37 34
judge 3 godot3 12 11
