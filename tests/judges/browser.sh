#!/usr/bin/env bash
# The npm package's hosts conform, and it and the export preview work in Chromium.
# shellcheck source=tests/judges/setup
. tests/judges/setup
need_corpus

need_packages clang llvm chromium fonts-dejavu-core unzip
host-wasm/build
cargo test --quiet --locked --workspace --example javascript_hosts
timeout 900 node --test --test-concurrency=1 host-wasm/test/*.browser.js
