"""Opens a level as a Blender scene, and sends that back. Each way, it goes through a temporary GLB."""

import json
import tempfile
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import bpy

from . import glb, unsent
from .glb import Json
from .program import Result, convert
from .state import OPENED, give_seeds, hidden_objects, hidden_parent, opened, remember_hiding, shading

LUMENS_PER_WATT = 683
NAMES_SHOWN = 5


def open_level(context: bpy.types.Context, program: str, level: Path) -> Result:
    """Opens it in a new scene, so that nothing that is there gets into the level or is lost."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "level.glb")
        result = convert(program, level, file, "--keep-going")
        if result.errors:
            return result
        with glb.editing(file) as gltf:
            note_what_is_not_imported(gltf)
            simplify_materials(gltf)
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        previous = context.window.scene
        scene = context.window.scene = bpy.data.scenes.new(level.stem)
        try:
            bpy.ops.import_scene.gltf(
                filepath=str(file),
                import_scene_extras=True,
                import_pack_images=True,
                import_shading="NORMALS",
                import_select_created_objects=False,
                export_import_convert_lighting_mode="SPEC",
                merge_vertices=False,
                bone_heuristic="BLENDER",
                disable_bone_shape=True,
            )
        except RuntimeError as error:
            context.window.scene = previous
            bpy.data.batch_remove([*scene.objects, scene])
            return Result(errors=[f"Blender can't import one of its models, so save that one without this feature. {error}"])
    scene.frame_set(scene.frame_current)
    context.view_layer.update()
    shading_of = cache(shading)
    for thing in scene.objects:
        finish_importing(thing, shading_of)
    remember_hiding(context.view_layer)
    scene.scenekeep_level, scene.scenekeep_session = str(level), uuid.uuid4().hex
    return result


def note_what_is_not_imported(gltf: Json) -> None:
    def note(item: Json, state: Json) -> None:
        extras = item.get("extras")
        item["extras"] = {**(extras if isinstance(extras, dict) else {}), OPENED: json.dumps(state)}

    for node in gltf.get("nodes", []):
        is_hidden = node.get("extensions", {}).get(glb.VISIBILITY, {}).get("visible") is False
        note(node, {"name": node.get("name"), "hidden": is_hidden})
    for light in glb.lights(gltf):
        note(light, {"range": light.get("range")})


def simplify_materials(gltf: Json) -> None:
    # Blender refuses a file that requires an extension which it lacks, though it can show the material without it.
    if required := gltf.pop("extensionsRequired", None):
        gltf["extensionsRequired"] = [name for name in required if "_materials_" not in name]
    # A cutoff of 0 cuts nothing, but Blender would export an unlit material that has it without its texture.
    for material in gltf.get("materials", []):
        if material.get("alphaMode") == "MASK" and material.get("alphaCutoff") == 0:
            del material["alphaMode"], material["alphaCutoff"]


def finish_importing(thing: bpy.types.Object, shading_of: Callable[[bpy.types.Mesh], str]) -> None:
    if thing.type == "LIGHT" and OPENED in thing.data:
        if reach := opened(thing.data)["range"]:
            thing.data.use_custom_distance, thing.data.cutoff_distance = True, reach
        del thing.data[OPENED]
    state = opened(thing)
    state.update(named=thing.name, covered=hidden_parent(thing) is not None, unsent=unsent.fingerprints(thing))
    if thing.type == "MESH":
        state["shading"] = shading_of(thing.data)
    thing[OPENED] = json.dumps(state)
    if state.get("hidden") or state["covered"]:
        thing.hide_set(True)


def send_back(context: bpy.types.Context, program: str, level: Path) -> Result:
    """Merges the scene into its level. If that fails, neither changes."""
    scene = context.scene
    if not level.is_file():
        return Result(errors=[f"{level} is gone. If it was moved, correct the path in the Scenekeep panel."])
    context.view_layer.update()
    remember_hiding(context.view_layer)
    give_seeds(scene)
    hidden, unkeyed = hidden_objects(context.view_layer), unsent.unkeyed(scene)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "scene.glb")
        with everything_evaluated(context):
            bpy.ops.export_scene.gltf(
                filepath=str(file),
                export_format="GLB",
                use_active_scene=True,
                export_extras=True,
                export_lights=True,
                export_cameras=True,
                export_animations=False,
                export_apply=False,
                use_mesh_edges=True,
                use_mesh_vertices=True,
                export_import_convert_lighting_mode="SPEC",
            )
        with glb.editing(file) as gltf:
            add_what_is_not_exported(gltf, scene, hidden)
            correct_materials(gltf)
        result = convert(program, file, level, "--overwrite")
    # The temporary file means nothing to the artist.
    result.warnings = [warning.removeprefix(f"{file.name}: ") for warning in result.warnings]
    result.warnings += unsent_warnings(scene, hidden, unkeyed)
    return result


@contextmanager
def everything_evaluated(context: bpy.types.Context) -> Iterator[None]:
    """Blender does not work out where a disabled or excluded object is, and would export it at the origin."""
    top = context.scene.collection
    linked = set(top.objects)
    unlinked = [thing for thing in context.scene.objects if thing not in linked and not thing.visible_get()]
    disabled = [thing for thing in context.scene.objects if thing.hide_viewport]
    for thing in unlinked:
        top.objects.link(thing)
    for thing in disabled:
        thing.hide_viewport = False
    try:
        context.view_layer.update()
        yield
    finally:
        for thing in disabled:
            thing.hide_viewport = True
        for thing in unlinked:
            top.objects.unlink(thing)
        context.view_layer.update()


def add_what_is_not_exported(gltf: Json, scene: bpy.types.Scene, hidden: set[bpy.types.Object]) -> None:
    seeds: dict[int, str] = {}
    reshaded: list[int] = []
    gltf["asset"]["extras"] = {
        "scenekeepSession": scene.scenekeep_session,
        "scenekeepSeeds": seeds,
        "scenekeepReshaded": reshaded,
    }
    shading_of = cache(shading)
    things = {thing.name: thing for thing in scene.objects}
    bones = {joint for skin in gltf.get("skins", []) for joint in skin["joints"]}
    for index, node in enumerate(gltf.get("nodes", [])):
        node.get("extras", {}).pop(OPENED, None)
        if node.get("extras") == {}:
            del node["extras"]
        thing = None if index in bones else things.get(node.get("name"))
        if thing is None:
            continue
        state = opened(thing)
        if state.get("sent_as") == thing.name:
            seeds[index] = state["seed"]
        if "mesh" in node and thing.type == "MESH" and state.get("shading") != shading_of(thing.data):
            reshaded.append(node["mesh"])
        # Blender numbers a name that any other object has, in any scene.
        if state.get("named") == thing.name and state.get("name"):
            node["name"] = state["name"]
        if thing in hidden and (state.get("hidden") or not state.get("covered")):
            node.setdefault("extensions", {})[glb.VISIBILITY] = {"visible": False}
        if link := node.get("extensions", {}).get(glb.LIGHTS):
            correct_light(glb.lights(gltf)[link["light"]], thing.data)


def correct_light(light: Json, data: bpy.types.Light) -> None:
    """Blender 5.1.0 exports the values of a light's unused default nodes, in place of those in its panel."""
    tint = data.temperature_color if data.use_temperature else (1, 1, 1)
    light["color"] = [channel * share for channel, share in zip(data.color, tint, strict=True)]
    if data.type == "SUN":
        light["intensity"] = data.energy * 2**data.exposure * LUMENS_PER_WATT


def correct_materials(gltf: Json) -> None:
    """Blender exports white, or 1, for an input that is fed by a node which it can't send. That keeps the value it had."""
    for exported in gltf.get("materials", []):
        material = bpy.data.materials.get(exported.get("name", ""))
        if not material or not unsent.unsent_nodes(material):
            continue
        pbr = exported.setdefault("pbrMetallicRoughness", {})
        for shader in (node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED"):
            color, emission = shader.inputs["Base Color"], shader.inputs["Emission Color"]
            if color.is_linked and "baseColorTexture" not in pbr:
                pbr["baseColorFactor"] = [*color.default_value[:3], pbr.get("baseColorFactor", [1] * 4)[3]]
            if emission.is_linked and "emissiveTexture" not in exported:
                strength = min(shader.inputs["Emission Strength"].default_value, 1)
                exported["emissiveFactor"] = [channel * strength for channel in emission.default_value[:3]]
            for name in ["Metallic", "Roughness"]:
                if shader.inputs[name].is_linked and "metallicRoughnessTexture" not in pbr:
                    pbr[f"{name.lower()}Factor"] = shader.inputs[name].default_value


def unsent_warnings(scene: bpy.types.Scene, hidden: set[bpy.types.Object], unkeyed: list[str]) -> list[str]:
    names = defaultdict(list)
    if unkeyed:
        names["These are animated, so moving them is not sent. Move a parent, or edit the tracks in the level"] = unkeyed
    for thing in scene.objects:
        state = opened(thing)
        for aspect in unsent.changed(thing, state.get("unsent", {})):
            names[unsent.WARNINGS[aspect]].append(thing.name)
        if state.get("covered") and thing not in hidden and hidden_parent(thing) in hidden:
            names["These stay hidden in the level, as long as a parent of theirs is"].append(thing.name)

    def listed(found: list[str]) -> str:
        return ", ".join(found[:NAMES_SHOWN]) + (f" and {len(found) - NAMES_SHOWN} more" if found[NAMES_SHOWN:] else "")

    return [f"{warning}: {listed(found)}." for warning, found in names.items()]
