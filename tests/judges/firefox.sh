#!/usr/bin/env bash
# The tests of the judge `browser`, in Firefox.
# shellcheck source=tests/judges/setup
. tests/judges/setup
need_corpus

need_packages clang llvm firefox-esr xvfb xauth libgl1 libegl1 libgl1-mesa-dri fonts-dejavu-core unzip
host-wasm/build
export SCENEKEEP_BROWSER=firefox
xvfb-run -a cargo test --quiet --locked --workspace --example javascript_hosts
timeout 900 xvfb-run -a -s '-screen 0 1400x1000x24' node --test --test-concurrency=1 host-wasm/test/*.browser.js
