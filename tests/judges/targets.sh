#!/usr/bin/env bash
# Every valid model of the corpus and the town, cooked for each target, is valid, and three.js draws it as it draws the
# uncooked file, at rest and in mid-animation. It finds every entity of the town.
# It leaves contact sheets in $SCENEKEEP_JUDGES/renders/targets*.png, to be looked at.
# Any arguments are parts of names: only the files that have one are judged.
# shellcheck source=tests/judges/setup
. tests/judges/setup
need_corpus
# shellcheck source=tests/judges/tools
. tests/judges/tools
need_npm gltf-validator 2.0.0-dev.3.10
need_packages chromium fonts-dejavu-core
[ -d host-wasm/node_modules/three ] || npm ci --silent --no-audit --no-fund --prefix host-wasm

mkdir -p "$SCENEKEEP_JUDGES/renders"
SCENEKEEP_CACHE=$scratch/cache timeout 1500 node tests/judges/targets/judge.mjs "$scratch" "$@"
