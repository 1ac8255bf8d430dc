"""Opens a level as a Blender scene, and sends that back. Each way, it goes through a temporary GLB."""

import json
import tempfile
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy

from . import glb, unsent
from .glb import Json
from .program import Result, convert

# The custom property that holds what an object or a light was when it was opened, as JSON.
OPENED = "scenekeep_opened"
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
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        scene = context.window.scene = bpy.data.scenes.new(level.stem)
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
    context.view_layer.update()
    for thing in scene.objects:
        finish_importing(thing)
    remember_hiding(context.view_layer)
    scene.scenekeep_level, scene.scenekeep_session = str(level), uuid.uuid4().hex
    return result


def opened(holder: bpy.types.ID) -> Json:
    state: Json = json.loads(holder.get(OPENED, "{}"))
    return state


def note_what_is_not_imported(gltf: Json) -> None:
    def note(item: Json, state: Json) -> None:
        extras = item.get("extras")
        item["extras"] = {**(extras if isinstance(extras, dict) else {}), OPENED: json.dumps(state)}

    for node in gltf.get("nodes", []):
        is_hidden = node.get("extensions", {}).get(glb.VISIBILITY, {}).get("visible") is False
        note(node, {"name": node.get("name"), "hidden": is_hidden})
    for light in glb.lights(gltf):
        note(light, {"range": light.get("range")})


def hidden_parent(thing: bpy.types.Object) -> bpy.types.Object | None:
    """The nearest object above it that the level hides, and with that everything below."""
    parent = thing.parent
    while parent and not opened(parent).get("hidden"):
        parent = parent.parent
    return parent


def finish_importing(thing: bpy.types.Object) -> None:
    if thing.type == "LIGHT" and OPENED in thing.data:
        if reach := opened(thing.data)["range"]:
            thing.data.use_custom_distance, thing.data.cutoff_distance = True, reach
        del thing.data[OPENED]
    state = opened(thing)
    state.update(named=thing.name, covered=hidden_parent(thing) is not None, unsent=unsent.fingerprints(thing))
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
                export_import_convert_lighting_mode="SPEC",
            )
        with glb.editing(file) as gltf:
            add_what_is_not_exported(gltf, scene)
        result = convert(program, file, level, "--overwrite")
    # The temporary file means nothing to the artist.
    result.warnings = [warning.removeprefix(f"{file.name}: ") for warning in result.warnings] + unsent_warnings(scene)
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


def remember_hiding(view_layer: bpy.types.ViewLayer) -> None:
    """Blender forgets whether an object is hidden while its collection is excluded."""
    for thing in view_layer.objects:
        state = opened(thing)
        if thing.hide_get() != state.get("last_hidden", False):
            thing[OPENED] = json.dumps({**state, "last_hidden": thing.hide_get()})


def is_hidden(thing: bpy.types.Object) -> bool:
    return bool(thing.hide_viewport or thing.hide_render or opened(thing).get("last_hidden"))


def add_what_is_not_exported(gltf: Json, scene: bpy.types.Scene) -> None:
    gltf["asset"]["extras"] = {"scenekeepSession": scene.scenekeep_session}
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
        # Blender numbers a name that any other object has, in any scene.
        if state.get("named") == thing.name and state.get("name"):
            node["name"] = state["name"]
        if is_hidden(thing) and (state.get("hidden") or not state.get("covered")):
            node.setdefault("extensions", {})[glb.VISIBILITY] = {"visible": False}
        if link := node.get("extensions", {}).get(glb.LIGHTS):
            correct_light(glb.lights(gltf)[link["light"]], thing.data)


def correct_light(light: Json, data: bpy.types.Light) -> None:
    """Blender 5.1.0 exports the values of a light's unused default nodes, in place of those in its panel."""
    tint = data.temperature_color if data.use_temperature else (1, 1, 1)
    light["color"] = [channel * share for channel, share in zip(data.color, tint, strict=True)]
    if data.type == "SUN":
        light["intensity"] = data.energy * 2**data.exposure * LUMENS_PER_WATT


def unsent_warnings(scene: bpy.types.Scene) -> list[str]:
    names = defaultdict(list)
    for thing in scene.objects:
        state = opened(thing)
        for aspect in unsent.changed(thing, state.get("unsent", {})):
            names[unsent.WARNINGS[aspect]].append(thing.name)
        if state.get("covered") and not is_hidden(thing) and (parent := hidden_parent(thing)) and is_hidden(parent):
            names["These stay hidden in the level, as long as a parent of theirs is"].append(thing.name)

    def listed(found: list[str]) -> str:
        return ", ".join(found[:NAMES_SHOWN]) + (f" and {len(found) - NAMES_SHOWN} more" if found[NAMES_SHOWN:] else "")

    return [f"{warning}: {listed(found)}." for warning, found in names.items()]
