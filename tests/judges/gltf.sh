#!/usr/bin/env bash
# Every model of the corpus is converted, and placed in a world, and Khronos's validator judges what is written.
# shellcheck source=tests/judges/setup
. tests/judges/setup
need_corpus
# shellcheck source=tests/judges/tools
. tests/judges/tools
need_npm gltf-validator 2.0.0-dev.3.10

cp -r --no-preserve=mode "$SCENEKEEP_CORPUS"/{gltf,gltf.tsv,older,town} testdata/courtyard "$scratch"
node tests/judges/gltf.cjs "$scratch"
