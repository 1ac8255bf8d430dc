#!/usr/bin/env bash
# Blender opens what we write, agrees with us about other people's OBJ and FBX, and edits a level that is read back.
# It leaves its renders in $SCENEKEEP_JUDGES/renders, to be looked at.
# shellcheck source=tests/judges/setup
. tests/judges/setup
need_corpus
# shellcheck source=tests/judges/tools
. tests/judges/tools
need_blender

cp -r --no-preserve=mode "$SCENEKEEP_CORPUS"/{older,town} testdata/courtyard "$scratch"
cp -r "$scratch"/{town,workshop}
# The extension is installed here, and not among the user's.
export BLENDER_USER_RESOURCES=$scratch/blender
mkdir -p "$BLENDER_USER_RESOURCES" "$SCENEKEEP_JUDGES/renders"
judges=$PWD/tests/judges
cd "$scratch"
# Blender prints a line for everything that it does, so only the verdicts, on standard error, are shown.
for script in agreement trip extension; do
  "$blender" -B "$judges/blender/$script.py" 2>&1 >"$script.log" | grep -v '^Failed to open dir' || failed=$script
done
[ -z "${failed:-}" ] || fail "Blender disagrees"
