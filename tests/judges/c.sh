#!/usr/bin/env bash
# The C library, as CMake builds it: clean under valgrind when linked either way, and in agreement with the program.
# shellcheck source=tests/judges/setup
. tests/judges/setup
need_corpus
need_packages cmake make g++ valgrind

host-native/c/header | diff host-native/c/include/scenekeep.h - || fail "the header is stale: see host-native/c/header"

repository=$PWD build=$scratch/build town=$SCENEKEEP_CORPUS/town target=${CARGO_TARGET_DIR:-$PWD/target}
cmake -S tests/judges/c -B "$build" -DCMAKE_BUILD_TYPE=Debug -DSCENEKEEP_PROFILE=dev -DSCENEKEEP_TARGET_DIR="$target" \
  -DSCENEKEEP_CARGO="$(command -v "${CARGO:-cargo}")" >/dev/null
cmake --build "$build"
cd "$scratch"

readelf -d "$build/example/editor" | grep -q libscenekeep_c || fail "editor is not linked to the shared library"
if readelf -d "$build/example/editor_static" | grep -q libscenekeep_c; then fail "editor_static needs the shared library"; fi
nm -D --defined-only "$target/debug/libscenekeep_c.so" | awk '$3 != "sk_debug_panic" { print $3 }' | sort >exported
grep -v '^ *//' "$repository/host-native/c/include/scenekeep.h" | grep -oE '\bsk_[a-z_]+\(' | tr -d '(' | sort | diff - exported
while read -r name; do
  grep -qrw "$name" "$repository/tests/judges/c" || fail "no test calls $name"
done <exported

clean() {
  timeout 600 valgrind --quiet --error-exitcode=9 --leak-check=full --num-callers=100 --fair-sched=yes \
    --suppressions="$repository/host-native/c/valgrind.supp" "$@"
}

for editor in editor editor_static; do
  cp -r "$repository/testdata/courtyard" "$editor"
  clean "$build/example/$editor" "$editor/levels/main.world" "$PWD/$editor-out" >printed
  files=$(find "$editor-out/game" -type f ! -name scenekeep-manifest.json ! -path '*/footstep.*' ! -name game.lua | wc -l)
  diff printed - <<END
Revision: 2
Drawing crate at (4, 0.5, 2)
Saved: ["levels/main.world"]
Loaded $files resources
First entity: crate
END
  grep -q '"crate"' "$editor/levels/main.world"
  cmp "$editor/levels/main.world" "$editor-out/game/levels/main.world"
  "$SCENEKEEP" verify "$editor-out/game"
  "$SCENEKEEP" verify "$editor-out/game.skpack"
done

cp -r "$repository/testdata/courtyard" .
"$SCENEKEEP" pack courtyard courtyard.skpack
printf -- '-- patched' >courtyard/scripts/bell.lua
"$SCENEKEEP" pack courtyard patch.skpack --base courtyard.skpack
RUST_BACKTRACE=0 clean "$build/library"
grep -q 0.25 rescued/*/project/materials/stone.material

mkdir c program
(cd c && find "$town" -type f -printf '%P\n' | "$build/cook" "$town" levels/main.world)
"$SCENEKEEP" convert "$town/levels/main.world" program/town.glb 2>/dev/null
"$SCENEKEEP" pack "$town" program/town.skpack
"$SCENEKEEP" collect "$town" >program/manifest.json
cp program/town.glb program/from-bytes.glb
diff -r c program
echo "$(wc -l <exported) functions are clean under valgrind, and the town's GLB, manifest and package are the program's."
