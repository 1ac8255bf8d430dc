"""Finds the edits that an exported glTF does not show, so that the artist hears of them."""

import hashlib
from array import array
from collections.abc import Iterator
from typing import Any

import bpy

WARNINGS = {
    "modifiers": "Modifiers are not sent. Apply them first",
    "constraints": "Constraints are not sent, only where they put an object",
    "animation": "Changes to animation are not sent",
    "pose": "Poses are not sent",
    "bones": "Changes to bones are not sent",
    "settings": "A level has no light radius, shadow switch, lens shift or depth of field",
    "flattened": "Under a zero scale, a change of transform can't be sent. Give the scale a size first",
    "kind": "A level has no objects of this kind, so they are sent as empties",
    "instance": "An instance of a collection leaves out objects whose parent is not in it. Use Make Instances Real",
    "colors": "Colour attributes that no material uses are not sent. Add a Color Attribute node",
    "nodes": "Shader nodes other than images and a Principled BSDF are not sent. Bake them",
}
SENT_TYPES = {"EMPTY", "MESH", "CURVE", "SURFACE", "FONT", "ARMATURE", "LIGHT", "CAMERA"}
# The nodes that Blender's importer builds materials from.
SENT_NODES = {
    *("OUTPUT_MATERIAL", "BSDF_PRINCIPLED", "BSDF_TRANSPARENT", "EMISSION", "BACKGROUND", "MIX_SHADER", "ADD_SHADER"),
    *("TEX_IMAGE", "TEX_COORD", "UVMAP", "MAPPING", "NORMAL_MAP", "TANGENT", "VERTEX_COLOR", "ATTRIBUTE", "LIGHT_PATH"),
    *("MIX", "MATH", "VECT_MATH", "SEPARATE_COLOR", "SEPXYZ", "COMBXYZ", "VALUE", "RGB", "GROUP", "FRAME", "REROUTE"),
    *("VOLUME_ABSORPTION", "BSDF_GLOSSY", "BSDF_DIFFUSE", "INVERT"),
}


def fingerprints(thing: bpy.types.Object) -> dict[str, str]:
    """A digest of each aspect in `WARNINGS` that the object has."""
    slots = [slot.material for slot in thing.material_slots if slot.material and slot.material.node_tree]
    is_posed = thing.pose and not (thing.animation_data and thing.animation_data.action)
    aspects: dict[str, Any] = {
        "modifiers": [modifier.type for modifier in thing.modifiers],
        "constraints": [constraint.type for constraint in thing.constraints],
        "animation": list(keyframes(thing)),
        "pose": [rows(bone.matrix_basis) for bone in thing.pose.bones] if is_posed else None,
        "bones": [rest_of(bone) for bone in thing.data.bones] if thing.type == "ARMATURE" else None,
        "settings": settings(thing),
        "flattened": flattened(thing),
        "kind": thing.type not in SENT_TYPES or thing.type == "LIGHT" and thing.data.type == "AREA",
        "instance": thing.instance_type == "COLLECTION" and has_outside_parent(thing.instance_collection),
        "colors": unused_colors(thing.data, slots) if thing.type == "MESH" else None,
        "nodes": sorted({kind for material in slots for kind in unsent_nodes(material)}),
    }
    return {name: hashlib.sha256(repr(value).encode()).hexdigest()[:12] for name, value in aspects.items() if value}


def changed(thing: bpy.types.Object, before: dict[str, str]) -> list[str]:
    """The aspects that are not as they were."""
    now = fingerprints(thing)
    # Whatever is no longer flat is sent whole.
    skipped = None if "flattened" in now and "flattened" in before else "flattened"
    return [name for name in WARNINGS if name != skipped and now.get(name) != before.get(name)]


def unsent_nodes(material: bpy.types.Material) -> set[str]:
    return {node.type for node in material.node_tree.nodes} - SENT_NODES if material.node_tree else set()


def has_outside_parent(collection: bpy.types.Collection | None) -> bool:
    members = set(collection.all_objects) if collection else set()
    return any(member.parent and member.parent not in members for member in members)


def unused_colors(mesh: bpy.types.Mesh, materials: list[bpy.types.Material]) -> list[bytes]:
    """A mesh with no material is sent with its colours."""
    nodes = (node for material in materials for node in material.node_tree.nodes)
    if not mesh.color_attributes or not materials or any(node.type in {"VERTEX_COLOR", "ATTRIBUTE"} for node in nodes):
        return []
    return [digest(attribute.data, "color", 4) for attribute in mesh.color_attributes]


def digest(items: bpy.types.bpy_prop_collection, key: str, width: int) -> bytes:
    numbers = array("f", [0]) * (width * len(items))
    items.foreach_get(key, numbers)
    return hashlib.sha256(numbers).digest()


def unkeyed(scene: bpy.types.Scene) -> list[str]:
    """The objects that were moved against their animation. This puts them back, as an export would."""
    before = {thing: rows(thing.matrix_basis) for thing in scene.objects if thing.animation_data}
    scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)
    return [thing.name for thing, matrix in before.items() if rows(thing.matrix_basis) != matrix]


def rows(matrix: Any) -> list[tuple[float, ...]]:
    return [tuple(row) for row in matrix]


def rest_of(bone: bpy.types.Bone) -> tuple[Any, ...]:
    """Rounded, since Edit Mode works it out again."""
    ends = [round(number, 3) + 0 for number in (*bone.head_local, *bone.tail_local)]
    return bone.name, bone.parent and bone.parent.name, ends


def settings(thing: bpy.types.Object) -> list[Any]:
    """Those that are not at rest."""
    data = thing.data
    if thing.type == "LIGHT":
        values = [data.shadow_soft_size, not data.use_shadow]
    elif thing.type == "CAMERA":
        values = [data.shift_x, data.shift_y, data.dof.use_dof]
    else:
        values = []
    return values if any(values) else []


def flattened(thing: bpy.types.Object) -> Any:
    """What the exporter can't work out from the object's place in the world."""
    parent = thing.parent
    while parent and 0 not in parent.scale:
        parent = parent.parent
    if parent:
        return rows(thing.matrix_basis)
    return (tuple(thing.rotation_quaternion), tuple(thing.rotation_euler)) if 0 in thing.scale else None


def keyframes(thing: bpy.types.Object) -> Iterator[tuple[str, bytes]]:
    materials = [slot.material.node_tree for slot in thing.material_slots if slot.material]
    for owner in [thing, thing.data, getattr(thing.data, "shape_keys", None), *materials]:
        animation = getattr(owner, "animation_data", None)
        if not animation:
            continue
        yield from ((driver.data_path, b"") for driver in animation.drivers)
        players = [animation, *(strip for track in animation.nla_tracks for strip in track.strips)]
        for player in (player for player in players if player.action and player.action_slot):
            bags = [strip.channelbag(player.action_slot) for layer in player.action.layers for strip in layer.strips]
            for curve in (curve for bag in bags if bag for curve in bag.fcurves):
                yield curve.data_path, digest(curve.keyframe_points, "co", 2)
