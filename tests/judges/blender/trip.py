"""A level goes to Blender, is edited there, and comes back with those changes and no others."""

import json
import math
import os

import bpy
from session import convert, differences, finish, open_file, try_convert, verdict

TOWN = "town/levels/main.world"
ID = "00000000-0000-4000-8000-000000000001"


def read(path):
    with open(path, encoding="utf-8") as file:
        return file.read()


def edit_in_blender(world, edit, **options):
    """Exports the world, edits it, and returns the path of what Blender exports."""
    project = world.split("/")[0]
    convert(world, f"{project}/out.glb")
    open_file(f"{project}/out.glb")
    edit()
    return export(project, **options)


def export(project, optics=True, extras=True, **options):
    bpy.context.view_layer.update()
    has_tracks = len(bpy.data.actions) < 20
    bpy.ops.export_scene.gltf(
        filepath=f"{project}/edited.glb", export_extras=extras, export_lights=optics, export_cameras=optics,
        export_animations=has_tracks, **options,
    )
    return f"{project}/edited.glb"


def trip(world, edit=lambda: None, optics=True):
    """Converts onto the world. Returns its text, and the messages of the problems."""
    result = convert(edit_in_blender(world, edit, optics=optics), world)
    assert result["ours"]
    return read(world), [it["message"] for it in result["problems"] if it["severity"] != "note"]


def refused(name, world, cause, edit=lambda: None, **options):
    before = read(world)
    result = try_convert(edit_in_blender(world, edit, **options), world)
    messages = [it["message"] for it in result["problems"] if it["severity"] == "error"]
    is_refused = len(messages) == 1 and cause in messages[0] and read(world) == before
    verdict(name, is_refused, "" if is_refused else str(result))


def unchanged(name, world, warnings=0, **options):
    before = read(world)
    text, problems = trip(world, **options)
    same = text == before and len(problems) == warnings
    verdict(name, same, "" if same else f"{differences(json.loads(text), json.loads(before))} {problems}")


def duplicate(thing, parent):
    copy = thing.copy()
    bpy.context.scene.collection.objects.link(copy)
    copy.parent = parent
    for child in thing.children:
        duplicate(child, copy)
    return copy


def edit_town():
    things = bpy.data.objects
    things["Plinth"].location.x += 1.5
    things["Beacon"].name = "Signal"
    things["Park 1"].rotation_quaternion = (math.sqrt(0.5), 0, 0, math.sqrt(0.5))
    things["House 0"].parent = things["Street"]
    duplicate(things["Park 2"], None).location.y -= 2
    for thing in [*things["Park 4"].children_recursive, things["Park 4"]]:
        things.remove(thing)
    next(it for it in things["House 2"].children_recursive if it.name.startswith("Lamp")).location.z += 1
    things["Sun"].data.energy *= 2
    bpy.ops.mesh.primitive_cube_add(location=(1, 2, 3))

    # Meanwhile, somebody works on the level.
    world = json.loads(read(TOWN))
    edit_on_disk(world)
    with open(TOWN, "w", encoding="utf-8") as file:
        json.dump(world, file, indent="\t")


def edit_on_disk(world):
    next(it for it in world["entities"] if it["id"] == "plinth")["name"] = "Pedestal"
    world["entities"].insert(0, {"id": "later"})


def expected_town(world, copy_id):
    edit_on_disk(world)
    entities = world["entities"]
    by_id = {it["id"]: it for it in entities}
    by_id["plinth"]["components"]["transform"]["translation"][0] += 1.5
    by_id["beacon"]["name"] = "Signal"
    by_id["park-1"]["components"]["transform"]["rotation"] = [0, math.sqrt(0.5), 0, math.sqrt(0.5)]
    by_id["house-0"]["parent"] = "street"
    copy = {**json.loads(json.dumps(by_id["park-2"])), "id": copy_id, "name": "Park 2.001"}
    copy["components"]["transform"]["translation"][2] += 2
    entities.insert(entities.index(by_id["park-2"]) + 1, copy)
    entities.remove(by_id["park-4"])
    moved = {"components": {"transform": {"translation": [0.9, 1, 0.9]}}}
    by_id["house-2"]["components"]["prefab"]["overrides"]["lamp"] = moved
    by_id["sun"]["components"]["light"]["intensity"] = 6
    return world


def awkward_world():
    """What Blender alters by merely opening it."""
    box, turn = {"shape": "box"}, [0.5, 0.5, 0.5, 0.5]
    bench = {"asset": "../models/kaykit/bench.gltf"}
    rise = {"clip": "rise", "property": "translation", "times": [0, 1], "values": [[0, 5, 0], [0, 6, 0]]}
    entities = [
        ("z", "Twin", None, {"transform": {"scale": [1, -2, 3], "rotation": turn}, "mesh": box}),
        ("a", "Twin", "z", {"transform": {"translation": [1234.56789, 0.1, -0.2]}}),
        ("long", "Lång " * 70, None, {"mesh": box, "odd": [1, "two", 18446744073709551615]}),
        ("lift", "", None, {"transform": {"translation": [1, 0, 0]}, "animation": {"tracks": [rise]}}),
        ("spot", "Twin.001", "z", {"transform": {"rotation": turn}, "light": {"type": "spot", "range": 3}}),
        ("shade", "Shade", "spot", {"transform": {"translation": [0, 0, -1]}, "mesh": box}),
        ("all", "All", None, {"mesh": box, "light": {"color": [0.5, 0.2, 0.1]}, "camera": {"type": "orthographic"}}),
        ("flat", "Flat", None, {"transform": {"scale": [1, 0, 1]}, "mesh": box}),
        ("pressed", "Pressed", "flat", {"transform": {"translation": [1, 2, 3], "rotation": turn}, "mesh": box}),
        ("card", "Card", None, {"transform": {"scale": [0, 2, -1], "rotation": [0.1, 0.7, 0.1, 0.7]}, "mesh": box}),
        ("far", "Far", None, {"transform": {"translation": [20000.3, 7, -9000.1], "rotation": [0.1, 0.7, 0.1, 0.7]}}),
        ("near", "Near", "far", {"transform": {"translation": [0.123, 0.2, 0.3]}, "mesh": bench}),
    ]
    entities = [{"id": id, "name": name, "parent": parent, "components": it} for id, name, parent, it in entities]
    with open("town/levels/awkward.world", "w", encoding="utf-8") as file:
        json.dump({"format": "scenekeep.world", "version": 1, "id": ID, "entities": entities}, file)
    return "town/levels/awkward.world"


def import_another(path):
    return lambda: bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True)


def select_one():
    bpy.ops.object.select_all(action="DESELECT")
    bpy.data.objects["Plinth"].select_set(True)


unchanged("the town comes back byte for byte", TOWN)
unchanged("the courtyard comes back byte for byte", "courtyard/levels/main.world")
unchanged("mirrors, namesakes and first keys are no changes", awkward_world())
unchanged("the town keeps its lights and camera, with warnings", TOWN, 2, optics=False)
unchanged("so do the children of lights", awkward_world(), 2, optics=False)

convert(awkward_world(), "awkward.glb")
convert(TOWN, "town.glb")
refused("Blender's default options are refused", TOWN, "has no record", optics=False, extras=False)
refused("an export of the selection is refused", TOWN, "more than half", select_one, use_selection=True)
refused("a second import's record is refused", TOWN, "record of another document", import_another("awkward.glb"))
result = try_convert(edit_in_blender(awkward_world(), import_another("town.glb")), TOWN)
verdict("a mix of two exports is refused", not result["ok"] and "mixes exports" in result["problems"][0]["message"])

original = json.loads(read(TOWN))
text, problems = trip(TOWN, edit_town)
back = json.loads(text)
cube = back["entities"].pop()
copy_id = next(it["id"] for it in back["entities"] if it.get("name") == "Park 2.001")
found = differences(back, expected_town(original, copy_id)) + problems
verdict("the edits in Blender and those on disk are in the level, and nothing else", not found, str(found or ""))
mesh, transform = cube["components"]["mesh"], cube["components"]["transform"]
is_own_file = mesh["asset"].startswith("cube-") and os.path.getsize(f"town/levels/{mesh['asset']}") < 3000
verdict("a new cube is an entity with a small model of its own", is_own_file and transform == {"translation": [1, 3, -2]})
bpy.data.objects["Plinth"].location.x += 1
changes = convert(export("town"), TOWN)["changes"]
again = (changes["added"], changes["changed"]) == ([], [{"id": "plinth", "fields": ["/components/transform/translation"]}])
verdict("sending the scene back again brings only the further move", again, "" if again else str(changes))
convert(TOWN, "town/again.glb")
finish()
