"""Running Scenekeep and Blender, and measuring what each holds."""

import json
import logging
import os
import subprocess
import sys

import bpy
import numpy

failures, hidden = [], set()
logging.disable(logging.WARNING)


def verdict(name, passed, detail=""):
    print(f"{'ok' if passed else 'FAILED'}: {name} {detail}".rstrip(), file=sys.stderr)
    if not passed:
        failures.append(name)


def finish():
    # Blender's module can crash as Python shuts down.
    sys.stderr.flush()
    os._exit(1 if failures else 0)


def try_convert(source, destination):
    line = [os.environ["SCENEKEEP"], "convert", source, destination, "--overwrite", "--json"]
    return json.loads(subprocess.run(line, capture_output=True, check=False).stdout)


def convert(source, destination):
    result = try_convert(source, destination)
    assert result["ok"], result
    return result


def differences(one: object, other: object, path: str = "") -> list[str]:
    """Where two JSON values differ, by more than rounding."""
    if isinstance(one, dict) and isinstance(other, dict):
        return [found for key in {**one, **other} for found in differences(one.get(key), other.get(key), f"{path}/{key}")]
    if isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        return [found for at, item in enumerate(one) for found in differences(item, other[at], f"{path}/{at}")]
    is_close = isinstance(one, int | float) and isinstance(other, int | float) and abs(one - other) < 1e-5
    return [] if is_close or one == other else [f"{path}: {str(one)[:80]} is not {str(other)[:80]}"]


def open_file(path, **options):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if path.endswith(".glb"):
        bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True, **options)
        hidden.clear()
        hidden.update(hidden_lineages(path))
    elif path.endswith(".obj"):
        bpy.ops.wm.obj_import(filepath=path)
    else:
        bpy.ops.wm.fbx_import(filepath=path)


def lineage(thing):
    return (thing.get("scenekeep"), *lineage(thing.parent)) if thing else ()


def hidden_lineages(path):
    """Blender ignores glTF's visibility, so this reads it. A node is known by its record and those above it."""
    with open(path, "rb") as file:
        data = file.read()
    gltf = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
    waiting = [(at, (), False) for at in gltf["scenes"][0]["nodes"]]
    for at, above, is_below_hidden in waiting:
        node = gltf["nodes"][at]
        line = (node["extras"]["scenekeep"], *above)
        is_out = is_below_hidden or node.get("extensions", {}).get("KHR_node_visibility") == {"visible": False}
        waiting += [(child, line, is_out) for child in node.get("children", [])]
        if is_out:
            yield line


def is_hidden(thing):
    return lineage(thing) in hidden


def summary(triangles, points):
    points = numpy.array(points or [[0, 0, 0]])
    return triangles, numpy.concatenate([points.min(axis=0), points.max(axis=0)])


def blenders_measure():
    """The triangles that Blender shows, and their bounds in our axes."""
    triangles, points, graph = 0, [], bpy.context.evaluated_depsgraph_get()
    for thing in bpy.context.scene.objects:
        if thing.type == "MESH" and not is_hidden(thing):
            evaluated = thing.evaluated_get(graph)
            mesh = evaluated.to_mesh()
            triangles += len(mesh.loop_triangles)
            used = {loop.vertex_index for loop in mesh.loops}
            points += [(x, z, -y) for x, y, z in (evaluated.matrix_world @ mesh.vertices[at].co for at in used)]
    return summary(triangles, points)


def our_measure(path):
    """The same, from the text of an OBJ that we wrote."""
    with open(path, encoding="utf-8") as file:
        lines = [line.split() for line in file]
    points = [[float(it) for it in words[1:4]] for words in lines if words[:1] == ["v"]]
    faces = [words[1:] for words in lines if words[:1] == ["f"]]
    return summary(len(faces), [points[int(corner.split("/")[0]) - 1] for face in faces for corner in face])


def agree(name, ours, theirs):
    tolerance = 1e-4 * max(abs(ours[1]).max(), 1e-3)
    same = ours[0] == theirs[0] and abs(ours[1] - theirs[1]).max() <= tolerance
    verdict(name, same, f"({ours[0]} triangles)" if same else f"we have {ours}, and Blender {theirs}")
