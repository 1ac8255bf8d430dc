"""Blender builds and installs the extension. Edits that are sent back through it meet others on disk, and both survive."""

import json
import math
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import small_edits
from layouts import drawn, popups
from session import convert, differences, finish, verdict

Json = dict[str, Any]

LEVEL = Path("workshop/levels/main.world").absolute()
SOURCE = Path(__file__).parents[3] / "host-native/blender"
CRATE = {"asset": "../models/kaykit/box_A.gltf"}


def install() -> None:
    import bl_pkg

    tool = [sys.executable, str(Path(bl_pkg.__file__).parent / "cli/blender_ext.py")]
    subprocess.run([*tool, "build", "--source-dir", str(SOURCE), "--output-filepath", "scenekeep.zip"], check=True)
    subprocess.run([*tool, "validate", "scenekeep.zip"], check=True)
    bpy.ops.extensions.package_install_files(filepath=os.path.abspath("scenekeep.zip"), repo="user_default")
    bpy.context.preferences.addons["bl_ext.user_default.scenekeep"].preferences.program = os.environ["SCENEKEEP"]


def write_level() -> None:
    """Replaces the entities of the town's level, whose models, materials and prefabs stay."""

    def entity(name: str, x: float, parent: str | None = None, **components: Json) -> Json:
        placed = {"transform": {"translation": [x, 0, 0]}, **components}
        return {"id": name, **({"parent": parent} if parent else {}), "components": placed}

    crates = ["moved", "copied", "deleted", "hidden", "tagged", "dented", "adopted", "bevelled"]
    world = json.loads(LEVEL.read_text())
    world["entities"] = [
        *(entity(name, x, mesh=CRATE) for x, name in enumerate(crates)),
        entity("label", 0, "moved"),
        {**entity("secret", 9, mesh=CRATE, extras={"loot": 3, "old": True, "seed": 2**63}), "visible": False},
        entity("wall", 10, mesh={"shape": "box"}, material={"resource": "brick"}),
        entity("ball", 11, mesh={"shape": "sphere"}),
        entity("house", 12, prefab={"resource": "house"}),
        entity("eye", 13, camera={"type": "perspective", "yfov": 0.8, "znear": 0.1}),
        entity("sun", 14, light={"type": "directional", "color": [1, 0.9, 0.8], "intensity": 3}),
        entity("bulb", 15, light={"type": "point", "color": [1, 0.5, 0.2], "intensity": 20, "range": 5}),
        entity("spot", 16, light={"type": "spot", "range": 7, "innerConeAngle": 0.2, "outerConeAngle": 0.4}),
    ]
    LEVEL.write_text(json.dumps(world, indent="\t"))


def entities() -> Json:
    return {entity["id"]: entity for entity in json.loads(LEVEL.read_text())["entities"]}


def edit_on_disk(edit: Callable[[Json], None]) -> None:
    world, edited = json.loads(LEVEL.read_text()), entities()
    edit(edited)
    LEVEL.write_text(json.dumps({**world, "entities": list(edited.values())}, indent="\t"))


def project_files() -> dict[Path, bytes]:
    files = [path for path in LEVEL.parents[1].rglob("*") if path.is_file()]
    return {path: path.read_bytes() for path in files if ".scenekeep" not in path.parts and path.suffix != ".bak"}


def send() -> str:
    """Returns what the artist is shown."""
    try:
        bpy.ops.scenekeep.send_back()
    except RuntimeError as error:
        return str(error)
    return str(bpy.context.scene.scenekeep_report)


def thing(name: str) -> bpy.types.Object:
    return bpy.context.scene.objects[name]


def clicked(name: str) -> bpy.types.Object:
    """The mesh that a click on an entity selects."""
    return next(child for child in [thing(name), *thing(name).children] if child.type == "MESH")


def shader(mesh: bpy.types.Object) -> Any:
    return next(node for node in mesh.active_material.node_tree.nodes if node.type == "BSDF_PRINCIPLED").inputs


def edit_in_blender() -> None:
    clicked("moved").location.z += 2
    copy = clicked("copied").copy()
    bpy.context.scene.collection.objects.link(copy)
    copy.name, copy.location.y = "Spare", -3
    bpy.data.objects.remove(clicked("deleted"))
    clicked("hidden").hide_set(True)
    clicked("tagged")["weight"] = 12.5
    dented = clicked("dented")
    dented.data = dented.data.copy()
    dented.data.vertices[0].co.z += 0.001
    adopted = clicked("adopted")
    adopted.parent, adopted.location.x = clicked("tagged"), 2
    clicked("bevelled").modifiers.new("Bevel", "BEVEL")
    for hidden in [thing("secret"), clicked("secret")]:
        hidden.hide_set(False)
    thing("secret")["loot"] = 4
    del thing("secret")["old"]
    shader(thing("wall"))["Roughness"].default_value = 0.25
    thing("ball").data.materials.append(bpy.data.materials.new("Paint"))
    shader(thing("ball"))["Base Color"].default_value = (1, 0, 0, 1)
    next(child for child in thing("house").children_recursive if child.type == "LIGHT").data.color = (0, 1, 0)
    thing("eye").data.angle_y = 1.25
    thing("sun").data.energy *= 2
    thing("bulb").data.type = "SPOT"
    thing("bulb").data.spot_size, thing("bulb").data.spot_blend, thing("bulb").data.cutoff_distance = 1, 0.5, 9
    thing("spot").data.use_custom_distance, thing("spot").data.spot_size = False, 1.6
    bpy.ops.mesh.primitive_cube_add(location=(1, 2, 3))
    bpy.context.object.name = "Step"


def colleague(level: Json) -> None:
    level["moved"]["name"] = "Moved crate"
    level["eye"]["components"]["camera"]["znear"] = 0.5
    level["dented"]["components"]["transform"]["translation"] = [5, 5, 5]
    level["later"] = {"id": "later"}


def expected(level: Json, found: Json) -> Json:
    """`level` with both sides' edits. New ids and the names of new files are taken from what was `found`."""
    colleague(level)
    parts = {name: entity.get("components", {}) for name, entity in level.items()}
    spare, cube = (next(key for key in found if found[key].get("name") == name) for name in ["Spare", "Step"])
    parts["moved"]["transform"]["translation"] = [0, 2, 0]
    parts["label"]["transform"]["translation"] = [0, -2, 0]
    level[spare] = {"id": spare, "name": "Spare", "components": {"transform": {"translation": [1, 0, 3]}, "mesh": CRATE}}
    del level["deleted"], level["secret"]["visible"], parts["spot"]["light"]["range"]
    level["hidden"]["visible"] = False
    parts["tagged"]["extras"] = {"weight": 12.5}
    parts["dented"]["mesh"] = found["dented"]["components"]["mesh"]
    level["adopted"]["parent"], parts["adopted"]["transform"]["translation"] = "tagged", [2, 0, 0]
    parts["secret"]["extras"] = {"loot": 4, "seed": 2**63}
    parts["wall"]["material"]["overrides"] = {"values": {"roughness": 0.25}}
    paint = {"baseColor": [1, 0, 0, 1], "metallic": 0, "roughness": 0.5, "doubleSided": True}
    parts["ball"]["material"] = {"overrides": {"values": paint}}
    parts["house"]["prefab"]["overrides"] = {"lamp/bulb": {"components": {"light": {"color": [0, 1, 0]}}}}
    parts["eye"]["camera"]["yfov"] = 1.25
    parts["sun"]["light"]["intensity"] = 6
    parts["bulb"]["light"].update(type="spot", range=9, innerConeAngle=0.25, outerConeAngle=0.5)
    parts["spot"]["light"].update(innerConeAngle=0.4, outerConeAngle=0.8)
    components = {"transform": {"translation": [1, 3, -2]}, "mesh": found[cube]["components"]["mesh"]}
    level[cube] = {"id": cube, "name": "Step", "components": components}
    return level


def check(name: str, is_right: bool, detail: object) -> None:
    verdict(name, is_right, "" if is_right else str(detail))


install()
write_level()
original, files = entities(), project_files()
bpy.ops.scenekeep.open_level(filepath=str(LEVEL))
check("a hidden entity opens hidden", clicked("secret").hide_get() and not clicked("hidden").hide_get(), "")
report = send()
check("an untouched scene changes nothing", (report, project_files()) == ("Nothing changed in main.world.", files), report)

edit_in_blender()
edit_on_disk(colleague)
brick = LEVEL.parents[1] / "materials/brick.material"
brick.write_text(json.dumps({**json.loads(brick.read_text()), "values": {"baseColor": [0, 0, 1, 1]}}))
files = project_files()
report = send()
wrong = differences(entities(), expected(original, entities())) if report.startswith("Saved") else [report]
check("the level has the edits from Blender and those from the disk, and nothing else", not wrong, wrong)
warnings = [line for line in report.splitlines()[1:] if not line.startswith(("Added", "Changed", "Removed", "Wrote"))]
check("the modifier is reported, and nothing else", len(warnings) == 1 and "Modifiers" in warnings[0], report)
new = {path.name: len(data) for path, data in project_files().items() if files.get(path) != data and path != LEVEL}
is_small = sorted(name.rsplit("-", 1)[0] for name in new) == ["cube", "dented"] and max(new.values()) < 5000
check("the new and the edited mesh are small files, and no other file changes", is_small, new)
problems = convert(str(LEVEL), "workshop.glb")["problems"]
check("the level exports with them", not problems, problems)

files = project_files()
report = send()
check("sending it again changes nothing", report.startswith("Nothing changed") and project_files() == files, report)

before = entities()
clicked("hidden").hide_set(False)
clicked("moved").location.z += 1
edit_on_disk(lambda level: level["moved"]["components"]["transform"].update(translation=[0, 9, 0]))
files = project_files()
report = send()
is_kept = project_files() == files and math.isclose(clicked("moved").location.z, 3)
check("a conflict is shown, and loses neither side", "Nothing was sent" in report and "`moved`" in report and is_kept, report)
clicked("moved").location.z -= 1
report = send()
before["moved"]["components"]["transform"]["translation"] = [0, 9, 0]
del before["hidden"]["visible"]
wrong = differences(entities(), before)
check("with the move undone, the rest is sent, though it takes back an earlier edit", not wrong, [wrong, report])

shelf = bpy.data.collections.new("Shelf")
bpy.context.scene.collection.children.link(shelf)
for shelved in [thing("wall"), thing("hidden"), clicked("hidden")]:
    shelved.users_collection[0].objects.unlink(shelved)
    shelf.objects.link(shelved)
bpy.context.view_layer.update()
clicked("hidden").hide_set(True)
send()
bpy.context.view_layer.layer_collection.children["Shelf"].exclude = thing("ball").hide_viewport = True
before = entities()
before["ball"]["visible"] = False
bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("saved.blend"))
bpy.ops.wm.open_mainfile(filepath=os.path.abspath("saved.blend"))
report = send()
wrong = differences(entities(), before)
check("a saved scene goes on, and its disabled and excluded objects stay as they are", not wrong, [wrong, report])

extension = sys.modules["bl_ext.user_default.scenekeep"]
preferences = bpy.context.preferences.addons[extension.__name__].preferences
buttons = ["scenekeep.open_level", "scenekeep.send_back"]
panel = drawn(extension.Sidebar.draw)
is_whole = panel[:4] == [*buttons, "scenekeep_level", "Saved main.world."]
check("the sidebar has both buttons, the level and the summary", is_whole, panel)
menu = drawn(extension.draw_menu)
is_listed = extension.draw_menu in bpy.types.TOPBAR_MT_file._dyn_ui_initialize()
check("the File menu has both", menu == buttons and is_listed, menu)
check("the preferences have the program", drawn(extension.Preferences.draw, preferences) == ["program"], "")
shown = popups(extension, extension.Result(["Added a"] * 40, ["Mind this."])) + popups(extension, extension.Result(["Added a"]))
long = ["Mind this.", *["Added a"] * 29, "The rest is in the Info editor."]
check("the pop-up has the warnings first, and stays short", shown == [long, ["Added a"]], shown)

bpy.ops.mesh.primitive_cube_add()
first, second = bpy.context.object, bpy.context.object.copy()
bpy.context.scene.collection.objects.link(second)
first.name, second.name = "One", "Two"
send()
ids = {entity.get("name"): key for key, entity in entities().items()}
first.name, first.location.x, second.name = "Door", 3, "One"
report = send()
names = [entities().get(ids[name], {}).get("name") for name in ["One", "Two"]]
check("new objects keep their ids through renames", names == ["Door", "One"], report)
bpy.data.collections["Shelf"].hide_render = True
report = send()
check("hiding a collection hides what is in it", entities()["wall"].get("visible") is False, report)

for level in ["courtyard/levels/main.world", "courtyard/prefabs/lantern.prefab", "town/levels/main.world"]:
    text = Path(level).read_bytes()
    bpy.ops.scenekeep.open_level(filepath=level)
    report = send()
    is_untouched = report == f"Nothing changed in {Path(level).name}." and Path(level).read_bytes() == text
    check(f"{level} comes back untouched", is_untouched, report)
for name, is_right, report in small_edits.results(LEVEL, send):
    check(name, is_right, report)
finish()
