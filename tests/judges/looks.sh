#!/usr/bin/env bash
# A textured OBJ or FBX looks the same whether Blender imports it, or the GLB that we make of it.
# It leaves a contact sheet in $SCENEKEEP_JUDGES/renders/looks.png, to be looked at.
# Any arguments are parts of names: only the models that have one are rendered.
# shellcheck source=tests/judges/setup
. tests/judges/setup
need_corpus
# shellcheck source=tests/judges/tools
. tests/judges/tools
need_blender

cp -r --no-preserve=mode "$SCENEKEEP_CORPUS/older" "$scratch"
mkdir -p "$SCENEKEEP_JUDGES/renders"
judges=$PWD/tests/judges
cd "$scratch"
# Blender prints a line for everything that it does, so only the verdicts, on standard error, are shown.
"$blender" -B "$judges/blender/looks.py" "$@" 2>&1 >looks.log | grep -v '^Failed to open dir' || fail "some models look different"
