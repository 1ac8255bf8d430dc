#!/usr/bin/env bash
# The example editor passes its lints and its tests, and in a real window a click reaches the disk.
# shellcheck source=tests/judges/setup
. tests/judges/setup
need_packages xvfb xauth xdotool libgl1 libegl1 libgl1-mesa-dri libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1

cp -r testdata/courtyard "$scratch/courtyard"
cd host-native/editor
cargo fmt --check
# Clippy stands in for the compiler, since `cargo clippy` would go through every GUI crate a second time.
# There is no `--locked`: this lock file follows the library's dependencies.
RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings cargo test --quiet

click_add() {
  "$1" "$2" &
  editor=$!
  trap 'kill "$editor"' EXIT
  for _ in {1..30}; do
    sleep 2
    if grep -q '"Box 1"' "$2/levels/main.world"; then return; fi
    xdotool search --onlyvisible --name 'Scenekeep Editor' mousemove --window %1 190 52 click 1 || true
  done
  return 1
}
XDG_DATA_HOME=$scratch xvfb-run --auto-servernum --server-args='-screen 0 1280x800x24' \
  bash -c "$(declare -f click_add); click_add \"\$@\"" - "$CARGO_TARGET_DIR/debug/scenekeep-editor" "$scratch/courtyard" ||
  fail "a click on Add in the real window was not autosaved"
"$SCENEKEEP" check "$scratch/courtyard"
echo "A click on Add in the real window was autosaved."
