"""Reads a zipped export with Python's zipfile, and compares every file with the manifest."""

import hashlib
import json
import sys
import zipfile

MANIFEST = "scenekeep-manifest.json"


def main(path: str) -> None:
    with zipfile.ZipFile(path) as archive:
        files = json.loads(archive.read(MANIFEST))["files"]
        assert archive.namelist() == [file["path"] for file in files] + [MANIFEST]
        for file in files:
            info = archive.getinfo(file["path"])
            assert (info.file_size, info.date_time, info.create_system) == (file["size"], (1980, 1, 1, 0, 0, 0), 3), info
            with archive.open(info) as content:
                assert hashlib.file_digest(content, "sha256").hexdigest() == file["sha256"], info
    print(f"Python agrees on {len(files)} files.")


main(sys.argv[1])
