#!/usr/bin/env bash
# An independent validator accepts real files by the published schemas, and refuses wrong ones.
# shellcheck source=tests/judges/setup
. tests/judges/setup
need_corpus

venv=$SCENEKEEP_JUDGES/jsonschema
[ -x "$venv/bin/jsonschema" ] || { python3 -m venv "$venv" && "$venv/bin/pip" install -q jsonschema==4.25.1; }
"$SCENEKEEP" export testdata/courtyard "$scratch/export"
"$venv/bin/python" tests/judges/schemas.py docs/schemas testdata/courtyard "$SCENEKEEP_CORPUS/town" "$scratch/export"
