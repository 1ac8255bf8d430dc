"""Edits the JSON of a GLB file, to pass on what Blender's own importer and exporter leave out."""

import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Json = dict[str, Any]

LIGHTS = "KHR_lights_punctual"
VISIBILITY = "KHR_node_visibility"
# The magic, version and length of the file, and the length and type of its first chunk.
HEADER = struct.Struct("<4sIII4s")


@contextmanager
def editing(path: Path) -> Iterator[Json]:
    data = path.read_bytes()
    magic, version, _, length, kind = HEADER.unpack_from(data)
    gltf, binary = json.loads(data[HEADER.size : HEADER.size + length]), data[HEADER.size + length :]
    yield gltf
    text = json.dumps(gltf).encode()
    text += b" " * (-len(text) % 4)
    path.write_bytes(HEADER.pack(magic, version, HEADER.size + len(text) + len(binary), len(text), kind) + text + binary)


def lights(gltf: Json) -> list[Json]:
    found: list[Json] = gltf.get("extensions", {}).get(LIGHTS, {}).get("lights", [])
    return found
