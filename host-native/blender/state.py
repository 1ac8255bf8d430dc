"""What the extension remembers on each object, and how it tells what has become of one."""

import hashlib
import json
import uuid
from array import array

import bpy

from .glb import Json

# The custom property that holds what an object or a light was when it was opened, as JSON.
OPENED = "scenekeep_opened"


def opened(holder: bpy.types.ID) -> Json:
    state: Json = json.loads(holder.get(OPENED, "{}"))
    return state


def shading(mesh: bpy.types.Mesh) -> str:
    """A digest of what the normals are worked out from. They themselves come back too roughly to show a small edit."""
    digest = hashlib.sha256()
    for name in ["sharp_face", "sharp_edge"]:
        if attribute := mesh.attributes.get(name):
            flags = [False] * len(attribute.data)
            attribute.data.foreach_get("value", flags)
            # Edit Mode drops an attribute that is all false.
            digest.update(name.encode() + bytes(flags) if any(flags) else b"")
    if custom := mesh.attributes.get("custom_normal"):
        code, width, key = ("i", 2, "value") if custom.data_type == "INT16_2D" else ("f", 3, "vector")
        numbers = array(code, [0]) * (width * len(custom.data))
        custom.data.foreach_get(key, numbers)
        digest.update(numbers)
    return digest.hexdigest()[:12]


def hidden_parent(thing: bpy.types.Object) -> bpy.types.Object | None:
    """The nearest object above it that the level hides, and with that everything below."""
    parent = thing.parent
    while parent and not opened(parent).get("hidden"):
        parent = parent.parent
    return parent


def remember_hiding(view_layer: bpy.types.ViewLayer) -> None:
    """Blender forgets whether an object is hidden while its collection is excluded."""
    for thing in view_layer.objects:
        state = opened(thing)
        if thing.hide_get() != state.get("last_hidden", False):
            thing[OPENED] = json.dumps({**state, "last_hidden": thing.hide_get()})


def give_seeds(scene: bpy.types.Scene) -> None:
    """Gives each new object a seed for its id, which stays when it is renamed. A duplicate starts with its original's."""
    states = [(thing, opened(thing)) for thing in scene.objects]
    # Of those with one seed, the original has the name that it was sent under, or else is the oldest.
    states.sort(key=lambda pair: (pair[1].get("sent_as") != pair[0].name, pair[0].session_uid))
    taken: set[str | None] = {None}
    for thing, state in states:
        if state.get("named") != thing.name:
            seed = uuid.uuid4().hex if state.get("seed") in taken else state["seed"]
            taken.add(seed)
            thing[OPENED] = json.dumps({**state, "seed": seed, "sent_as": thing.name})


def hidden_objects(view_layer: bpy.types.ViewLayer) -> set[bpy.types.Object]:
    """Those that are hidden by themselves, or with every collection that they are in. Excluding one hides nothing."""
    shown: set[bpy.types.Object] = set()
    layers = [view_layer.layer_collection]
    for layer in layers:
        if not (layer.hide_viewport or layer.collection.hide_viewport or layer.collection.hide_render):
            shown.update(layer.collection.objects)
            layers += layer.children
    return {
        thing
        for thing in view_layer.id_data.objects
        if thing not in shown or thing.hide_viewport or thing.hide_render or opened(thing).get("last_hidden")
    }
