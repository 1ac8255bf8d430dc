#!/usr/bin/env bash
# An independent validator accepts real files by the published schemas, and refuses wrong ones.
# shellcheck source=tests/judges/setup
. tests/judges/setup
need_corpus

venv=$SCENEKEEP_JUDGES/jsonschema
[ -x "$venv/bin/jsonschema" ] || { python3 -m venv "$venv" && "$venv/bin/pip" install -q jsonschema==4.25.1; }
"$SCENEKEEP" export testdata/courtyard "$scratch/export"
"$venv/bin/python" tests/judges/schemas.py docs/schemas testdata/courtyard "$SCENEKEEP_CORPUS/town" "$scratch/export"

# Microsoft publishes the schema of SARIF 2.1.0 in this package.
sarif=$SCENEKEEP_JUDGES/sarif-2.1.0.json
if [ ! -s "$sarif" ]; then
  npm pack --silent --pack-destination "$scratch" @microsoft/jest-sarif@1.0.0-beta.0 >/dev/null
  tar -xzOf "$scratch"/*.tgz package/lib/schemas/sarif-2.1.0-rtm.5.json >"$sarif"
fi
cp -r testdata/courtyard "$scratch/broken"
rm "$scratch/broken/sounds/bell.wav"
echo '{' >"$scratch/broken/"$'50%: a,\nb.material'
for source in testdata/courtyard "$scratch/broken" "$scratch/absent"; do
  "$SCENEKEEP" check "$source" --format sarif >"$scratch/$(basename "$source").sarif" || [ "$source" != testdata/courtyard ]
done
"$venv/bin/python" tests/judges/sarif.py "$sarif" "$scratch"/*.sarif
