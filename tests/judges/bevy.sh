#!/usr/bin/env bash
# The Bevy plug-in passes its tests, and its example draws the courtyard from a package with a patch, through Mesa's software Vulkan.
# shellcheck source=tests/judges/setup
. tests/judges/setup
# shellcheck source=tests/judges/patched
. tests/judges/patched

need_packages xvfb xauth mesa-vulkan-drivers libvulkan1 libxkbcommon-x11-0 libxcursor1 libxi6 imagemagick
[ "$(wc -l <host-native/bevy/examples/courtyard.rs)" -lt 30 ] || fail "the example has 30 lines or more"
export CARGO_TARGET_DIR=${BEVY_TARGET_DIR:-$SCENEKEEP_JUDGES/bevy}
manifest=(--manifest-path host-native/bevy/Cargo.toml)
cargo fmt --check --package scenekeep-bevy "${manifest[@]}"
cargo test --quiet --locked "${manifest[@]}"
cargo clippy --quiet --locked --all-targets "${manifest[@]}" -- -D warnings

pack_with_patch "$scratch/game" --target plain
mkdir -p "$SCENEKEEP_JUDGES/renders"
picture=$SCENEKEEP_JUDGES/renders/bevy.png

# Runs the example until the patched path, which alone is red, is on the screen.
look() {
  "$1" >log 2>&1 &
  local game=$! is_drawn=0
  for _ in $(seq 60); do
    sleep 2
    import -window root "$2"
    is_drawn=$(convert "$2" -resize 160x90 -fx 'r > 0.3 && r > 2.7 * g' -format '%[fx:mean > 0.005 && mean < 0.2]' info:)
    [ "$is_drawn" = 0 ] || break
  done
  sleep 5 && import -window root "$2"
  kill "$game"
  [ "$is_drawn" = 1 ]
}
cd "$scratch/game"
xvfb-run --auto-servernum --server-args='-screen 0 1280x720x24' bash -c "$(declare -f look); look \"\$@\"" look "$CARGO_TARGET_DIR/debug/examples/courtyard" "$picture" ||
  { cat log && fail "the patched path was never drawn"; }
grep -q 'Found The patched fountain' log || fail "the game's own component did not come from the patch"
echo "Bevy draws the patched courtyard: $picture"
