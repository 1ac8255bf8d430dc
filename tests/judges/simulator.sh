#!/usr/bin/env bash
# The widest crash search, optimised, on every kind of simulated disk.
# shellcheck source=tests/judges/setup
. tests/judges/setup

cargo test --locked --release -p scenekeep-tests --test safety -- --ignored --nocapture crashes_in_recovery
