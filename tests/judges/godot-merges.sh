#!/usr/bin/env bash
# Merges the corpus's real Godot scenes. A script with a parser of its own checks that each result loads and loses no change.
# shellcheck source=tests/judges/setup
. tests/judges/setup
need_corpus

python3 tests/judges/godot_merges.py "$SCENEKEEP_CORPUS/godot-merges" --at-least 50 -- "$SCENEKEEP" merge
