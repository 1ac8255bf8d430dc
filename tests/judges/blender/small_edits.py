"""Edits that are easy to overlook. Each is made to a model that first comes back untouched, and is carried or reported."""

import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import bpy
from session import convert

SAMPLES = Path(os.environ["SCENEKEEP_CORPUS"], "gltf/generator")


def turn_a_normal(thing: bpy.types.Object) -> None:
    normals = [corner.vector.copy() for corner in thing.data.corner_normals]
    normals[len(normals) // 2] += normals[len(normals) // 2].orthogonal().normalized() / 2
    thing.data.normals_split_custom_set([normal.normalized() for normal in normals])


def reweigh(thing: bpy.types.Object) -> None:
    thing.vertex_groups[1].add([0], 0.25, "ADD")


def move_a_vertex(thing: bpy.types.Object) -> None:
    thing.data.vertices[0].co.z += 0.01


def add_a_point(thing: bpy.types.Object) -> None:
    thing.data.vertices.add(1)
    thing.data.vertices[-1].co = (7, 7, 7)


def remove_colors(thing: bpy.types.Object) -> None:
    thing.data.color_attributes.remove(thing.data.color_attributes[0])


def add_colors(thing: bpy.types.Object) -> None:
    thing.data.color_attributes.new("Paint", "BYTE_COLOR", "CORNER").data[0].color = (1, 0, 0, 1)


def roughen(thing: bpy.types.Object) -> None:
    thing.active_material.node_tree.nodes["Principled BSDF"].inputs["Roughness"].default_value = 0.75


def add_noise(thing: bpy.types.Object) -> None:
    tree = thing.active_material.node_tree
    tree.links.new(tree.nodes.new("ShaderNodeTexNoise").outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])


def move_a_bone(thing: bpy.types.Object) -> None:
    bpy.context.view_layer.objects.active = thing.find_armature()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.context.object.data.edit_bones[-1].tail.x += 1


# The sample, or none for a ball; whether it is made unlit; the edit; and what the artist is told.
CASES = [
    (None, False, turn_a_normal, "Saved main.world.\nChanged a: /components/mesh/asset"),
    (None, False, add_a_point, "loose points or lines"),
    ("Animation_Skin_01", False, reweigh, "a model that has a skin"),
    ("Animation_Skin_04", False, reweigh, "a model that has a skin"),
    ("Animation_Skin_08", False, move_a_bone, "Changes to bones"),
    ("Mesh_PrimitiveMode_00", False, move_a_vertex, "Saved main.world.\nChanged a: /components/mesh/asset"),
    ("Mesh_PrimitiveMode_02", False, move_a_vertex, "Saved main.world.\nChanged a: /components/mesh/asset"),
    ("Mesh_PrimitiveVertexColor_00", False, remove_colors, "vertex colours"),
    ("Material_SpecularGlossiness_07", False, roughen, "Saved main.world.\nChanged a: /components/mesh/asset"),
    ("Material_SpecularGlossiness_03", False, add_colors, "Colour attributes"),
    ("Material_SpecularGlossiness_03", False, add_noise, "Nothing changed in main.world.\nShader nodes"),
    ("Material_AlphaMask_03", True, move_a_vertex, "Saved main.world.\nChanged a: /components/mesh/asset"),
    ("Material_AlphaMask_04", True, move_a_vertex, "Saved main.world.\nChanged a: /components/mesh/asset"),
]


def place(level: Path, sample: str | None, is_unlit: bool) -> None:
    mesh = {"shape": "sphere"}
    if sample:
        family = sample.rsplit("_", 1)[0]
        for source in (path for path in (SAMPLES / family).rglob("*") if path.is_file()):
            copy = level.parent / source.relative_to(SAMPLES)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(source.read_bytes())
        mesh = {"asset": f"{family}/{sample}.gltf"}
    if is_unlit:
        file = level.parent / mesh["asset"]
        gltf = json.loads(file.read_text())
        gltf["materials"][0]["extensions"], gltf["extensionsUsed"] = {"KHR_materials_unlit": {}}, ["KHR_materials_unlit"]
        file.write_text(json.dumps(gltf))
    level.write_text(json.dumps({**json.loads(level.read_text()), "entities": [{"id": "a", "components": {"mesh": mesh}}]}))


def edit(level: Path, change: Callable[[bpy.types.Object], None], send: Callable[[], str]) -> list[str]:
    """Returns what the artist is told before the change and after it."""
    bpy.ops.scenekeep.open_level(filepath=str(level))
    before = send()
    change(next(thing for thing in bpy.context.scene.objects if thing.type == "MESH"))
    return [before, send()]


def results(level: Path, send: Callable[[], str]) -> Iterator[tuple[str, bool, object]]:
    for sample, is_unlit, change, told in CASES:
        place(level, sample, is_unlit)
        before, after = edit(level, change, send)
        is_right = before == "Nothing changed in main.world." and told in after
        yield f"{change.__name__} on {sample or 'a ball'}", is_right, [before, after]

    place(level, None, False)
    bpy.ops.scenekeep.open_level(filepath=str(level))
    turn_a_normal(bpy.context.scene.objects[0])
    bpy.ops.export_scene.gltf(filepath="plain.glb", export_extras=True, use_active_scene=True)
    problems = convert("plain.glb", str(level))["problems"]
    yield "a plain export reports a turned normal", "a few normals" in str(problems), problems
