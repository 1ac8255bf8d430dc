#!/usr/bin/env bash
# The tarball, outside the checkout, under Vite 7 and 8, in development and in a build: the three.js example draws the courtyard
# from a package with a patch, and the tools and the worker find their modules.
# shellcheck source=tests/judges/setup
. tests/judges/setup
# shellcheck source=tests/judges/patched
. tests/judges/patched

need_packages clang llvm chromium
host-wasm/build
[ "$(wc -l <host-wasm/examples/courtyard/main.js)" -lt 30 ] || fail "the example has 30 lines or more"
(cd host-wasm && npm pack --silent --ignore-scripts --pack-destination "$scratch" >/dev/null)
pack_with_patch "$scratch/public" --target web

mkdir -p "$SCENEKEEP_JUDGES/renders"
three=$(node -p 'require("./host-wasm/package.json").devDependencies.three')
for vite in 7 8; do
  game=$scratch/vite-$vite
  cp -r host-wasm/examples/courtyard "$game"
  cp -r "$scratch/public" host-wasm/test/vite/* "$game"
  echo '{"type": "module"}' >"$game/package.json"
  npm install --silent --no-audit --no-fund --prefix "$game" "$scratch"/scenekeep-*.tgz "three@$three" "vite@$vite"
  node host-wasm/test/under-vite.js "$game" "$SCENEKEEP_JUDGES/renders"
done
