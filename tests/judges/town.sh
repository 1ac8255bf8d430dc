#!/usr/bin/env bash
# The installed program exports the town, and the system's own tools confirm it.
# shellcheck source=tests/judges/setup
. tests/judges/setup
need_corpus
need_packages jq

town=$SCENEKEEP_CORPUS/town
"$SCENEKEEP" export "$town/export.json" "$scratch/first"
"$SCENEKEEP" --export "$town/export.json" "$scratch/second"
"$SCENEKEEP" verify "$scratch/first"

cd "$scratch/first"
find . -type f ! -name scenekeep-manifest.json -printf '%P\n' | LC_ALL=C sort | diff - "$SCENEKEEP_CORPUS/town-export.txt"
jq -r '.files[].path' scenekeep-manifest.json | diff - "$SCENEKEEP_CORPUS/town-export.txt"
while read -r path; do cmp "$path" "$town/$path"; done <"$SCENEKEEP_CORPUS/town-export.txt"
jq -r '.files[] | "\(.sha256)  \(.path)"' scenekeep-manifest.json | sha256sum --check --quiet
cmp scenekeep-manifest.json "$scratch/second/scenekeep-manifest.json"
"$SCENEKEEP" collect "$town" | cmp - scenekeep-manifest.json
echo "$(wc -l <"$SCENEKEEP_CORPUS/town-export.txt") files are the listed ones, byte for byte, and sha256sum agrees."
