#!/usr/bin/env bash
# Info-ZIP and Python read what `export` zips: the town, more than 65,535 files, and a file and offsets past 4 GiB.
# shellcheck source=tests/judges/setup
. tests/judges/setup
need_corpus
need_packages unzip

judge() {
  "$SCENEKEEP" export "$1" "$scratch/out.zip"
  unzip -tq "$scratch/out.zip"
  python3 tests/judges/zips.py "$scratch/out.zip"
  rm "$scratch/out.zip"
}

judge "$SCENEKEEP_CORPUS/town"

echo '{"format": "scenekeep.export", "version": 1, "files": ["data/*"]}' >"$scratch/export.json"
mkdir "$scratch/data"
(cd "$scratch/data" && seq 66000 | xargs touch && echo höhe >höhe.txt)
judge "$scratch/export.json"

find "$scratch/data" -type f -delete
head -c 64M /dev/urandom >"$scratch/data/a"
for copy in $(seq 64); do ln "$scratch/data/a" "$scratch/data/a$copy"; done
truncate -s 4100M "$scratch/data/large"
judge "$scratch/export.json"
