#!/usr/bin/env bash
# three.js plays every clip of the corpus and of its town, cooked and not, and the poses must agree.
# shellcheck source=tests/judges/setup
. tests/judges/setup
need_corpus
# shellcheck source=tests/judges/tools
. tests/judges/tools
need_npm three 0.188.0

cp -r --no-preserve=mode "$SCENEKEEP_CORPUS"/{gltf,gltf.tsv,town} "$scratch"
node tests/judges/poses.cjs "$scratch"
