#!/usr/bin/env bash
# Tiled draws the same pixels after every folder is moved, and in the export. It exits 0 even when a tileset is missing.
# It leaves its pictures in $SCENEKEEP_JUDGES/renders, to be looked at.
# shellcheck source=tests/judges/setup
. tests/judges/setup
# shellcheck source=tests/judges/engines
. tests/judges/engines
need_engines tiled

renders=$SCENEKEEP_JUDGES/renders
mkdir -p "$renders"
cp -r testdata/editors/tiled-xml "$scratch/coast"
cd "$scratch/coast"
git init --quiet

draw() {
  "$SCENEKEEP_JUDGES/engines/bin/tmxrasterizer" "$1" "$renders/tiled-$2.png" 2>/dev/null
}
is_unchanged() {
  draw "$@" && cmp -s "$renders/tiled-before.png" "$renders/tiled-$2.png"
}

draw coast.world before
mv art elsewhere
if is_unchanged coast.world broken; then fail "a move by hand is not noticed"; fi
mv elsewhere art

"$SCENEKEEP" mv art "sea & 'sky'"
"$SCENEKEEP" mv tilesets maps/é
"$SCENEKEEP" mv templates maps/templates
"$SCENEKEEP" mv maps levels/coast
is_unchanged coast.world moved || fail "the world looks different after the moves"
"$SCENEKEEP" export . ../out
is_unchanged ../out/coast.world exported || fail "the exported world looks different"
