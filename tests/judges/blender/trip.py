"""A level goes to Blender, is edited there, and comes back with those changes and no others."""

import json
import math

import bpy
from session import convert, finish, open_file, verdict

ID = "00000000-0000-4000-8000-000000000001"


def read(path):
    with open(path, encoding="utf-8") as file:
        return file.read()


def trip(world, edit=lambda: None, optics=True):
    """The text of the world that comes back, and the messages of its problems."""
    project = world.split("/")[0]
    convert(world, f"{project}/out.glb")
    open_file(f"{project}/out.glb")
    edit()
    bpy.context.view_layer.update()
    has_tracks = len(bpy.data.actions) < 20
    bpy.ops.export_scene.gltf(
        filepath=f"{project}/edited.glb", export_extras=True, export_lights=optics, export_cameras=optics,
        export_animations=has_tracks,
    )
    result = convert(f"{project}/edited.glb", f"{project}/levels/back.world")
    assert result["ours"]
    return read(f"{project}/levels/back.world"), [it["message"] for it in result["problems"]]


def differences(one, other, path=""):
    if isinstance(one, dict) and isinstance(other, dict):
        return [it for key in {**one, **other} for it in differences(one.get(key), other.get(key), f"{path}/{key}")]
    if isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        return [it for pair in enumerate(zip(one, other, strict=True)) for it in differences(*pair[1], f"{path}/{pair[0]}")]
    close = all(isinstance(it, (int, float)) for it in (one, other)) and abs(one - other) < 1e-5
    return [] if close or one == other else [f"{path}: {str(one)[:80]} is not {str(other)[:80]}"]


def unchanged(name, world, warnings=0, **options):
    text, problems = trip(world, **options)
    same = text == read(world) and len(problems) == warnings
    verdict(name, same, "" if same else f"{differences(json.loads(text), json.loads(read(world)))} {problems}")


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


def expected_town():
    world = json.loads(read("town/levels/main.world"))
    entities = world["entities"]
    by_id = {it["id"]: it for it in entities}
    by_id["plinth"]["components"]["transform"]["translation"][0] += 1.5
    by_id["beacon"]["name"] = "Signal"
    by_id["park-1"]["components"]["transform"]["rotation"] = [0, math.sqrt(0.5), 0, math.sqrt(0.5)]
    by_id["house-0"]["parent"] = "street"
    copy = {**json.loads(json.dumps(by_id["park-2"])), "id": "park-2-2", "name": "Park 2.001"}
    copy["components"]["transform"]["translation"][2] += 2
    entities.insert(entities.index(by_id["park-2"]) + 1, copy)
    entities.remove(by_id["park-4"])
    moved = {"components": {"transform": {"translation": [0.9, 1, 0.9]}}}
    by_id["house-2"]["components"]["prefab"]["overrides"]["lamp"] = moved
    by_id["sun"]["components"]["light"]["intensity"] = 6
    return world


def awkward_world():
    """What Blender alters by merely opening it, laid out canonically."""
    box, turn = {"shape": "box"}, [0.5, 0.5, 0.5, 0.5]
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
    ]
    entities = [{"id": id, "name": name, "parent": parent, "components": it} for id, name, parent, it in entities]
    with open("town/levels/draft.world", "w", encoding="utf-8") as file:
        json.dump({"format": "scenekeep.world", "version": 1, "id": ID, "entities": entities}, file)
    convert("town/levels/draft.world", "town/levels/awkward.world")
    return "town/levels/awkward.world"


unchanged("the town comes back byte for byte", "town/levels/main.world")
unchanged("the courtyard comes back byte for byte", "courtyard/levels/main.world")
unchanged("mirrors, namesakes and first keys are no changes", awkward_world())
unchanged("the town keeps its lights and camera, with warnings", "town/levels/main.world", 2, optics=False)
unchanged("so do the children of lights", awkward_world(), 2, optics=False)

text, problems = trip("town/levels/main.world", edit_town)
back = json.loads(text)
cube = back["entities"].pop()
kept = [it for it in problems if "meshes that were added stay in" in it]
found = differences(back, expected_town()) + [it for it in problems if it not in kept]
verdict("a move, turn, rename, reparent, duplicate and delete come back, and nothing else", not found, str(found or ""))
mesh, transform = cube["components"]["mesh"], cube["components"]["transform"]
verdict("a new cube is an entity", (mesh["asset"], transform) == ("../edited.glb", {"translation": [1, 3, -2]}))
verdict("the file that holds its mesh is named in a warning", len(kept) == 1)
convert("town/levels/back.world", "town/again.glb")
finish()
