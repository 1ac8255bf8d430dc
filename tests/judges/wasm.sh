#!/usr/bin/env bash
# The core runs as WebAssembly under Node, and agrees with the native program.
# shellcheck source=tests/judges/setup
. tests/judges/setup

need_packages clang llvm
host-wasm/build
node --test host-wasm/test
(cd host-wasm && npm ci --silent && npx tsc --noEmit --strict --lib es2022,dom,esnext.disposable pkg/scenekeep.d.ts)
