#!/usr/bin/env bash
# The npm package under Node: it agrees with the native program, its tarball works alone, and its package reader is small.
# shellcheck source=tests/judges/setup
. tests/judges/setup
need_corpus

need_packages clang llvm
host-wasm/build
(cd host-wasm && node --test test/*.test.js)

user=$scratch/user
mkdir "$user"
(cd host-wasm && npm pack --silent --ignore-scripts --pack-destination "$scratch" >/dev/null)
cp host-wasm/test/{convert.js,types.ts} "$user"
echo '{"type": "module"}' >"$user/package.json"
repository=$PWD
cd "$user"
npm install --silent --offline --no-audit --no-fund "$scratch"/scenekeep-*.tgz
node convert.js "$SCENEKEEP_CORPUS/town/levels/main.world" town.glb
"$SCENEKEEP" convert "$SCENEKEEP_CORPUS/town/levels/main.world" - --to glb 2>/dev/null | cmp - town.glb
"$repository/host-wasm/node_modules/.bin/tsc" --noEmit --strict --module nodenext --target es2022 types.ts
node_modules/.bin/scenekeep-preview --help >/dev/null
[ -s node_modules/scenekeep/dist/site/index.html ] || fail "the tarball has no preview"
echo "The tarball, installed in an empty folder, converts the town."

gzipped() { gzip -9 <"node_modules/scenekeep/dist/scenekeep/$1.wasm" | wc -c; }
size=$(gzipped scenekeep)
echo "The package reader is $size bytes gzipped, and the module with the tools $(gzipped full)."
[ "$size" -le 200000 ] || fail "the package reader is over 200 KB gzipped"
