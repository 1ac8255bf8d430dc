"""Renders each textured OBJ and FBX as Blender imports it, and as it imports our GLB, and compares the two.

In the contact sheet each model has three pictures, in the order of the verdicts: the source, our GLB, and the part of their
difference that is not Blender's. The bar below is green if they agree, yellow if only Blender is wrong, and otherwise red.
"""

import os
import re
import sys

import bpy
import numpy
from looks_differences import BLENDERS, FAULTS, Change
from looks_models import exported, image_nodes, older
from mathutils import Vector
from session import convert, finish, verdict

SIDE, BLOCK, COLUMNS, LEAST_MODELS = 112, 4, 5, 40
# A block of pixels differs if a channel is this far off, and two pictures differ if this much of the model does.
MOST_ERROR, MOST_AREA = 0.06, 0.02
GREEN, YELLOW, RED = (0.1, 0.7, 0.2), (0.9, 0.8, 0.1), (0.9, 0.1, 0.1)

Frame = tuple[Vector, float]


def open_model(path: str) -> bool:
    """Opens a model without its lights, and returns whether it has a texture."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if path.endswith(".glb"):
        # With the default heuristic, Blender misplaces what hangs from a bone of an armature that is scaled.
        bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True, bone_heuristic="TEMPERANCE")
    elif path.endswith(".obj"):
        bpy.ops.wm.obj_import(filepath=path)
    else:
        bpy.ops.wm.fbx_import(filepath=path)
    for light in list(bpy.data.lights):
        bpy.data.lights.remove(light)
    # Blender paints a texture that it can't find in magenta.
    for tree, node in image_nodes():
        if not node.image or not node.image.size[0]:
            tree.nodes.remove(node)
    has_uvs = any(mesh.uv_layers and mesh.polygons for mesh in bpy.data.meshes)
    return has_uvs and any(output.links for _, node in image_nodes() for output in node.outputs)


def frame_of_scene() -> Frame:
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [thing.evaluated_get(graph) for thing in bpy.context.scene.objects if thing.type == "MESH"]
    corners = numpy.array([mesh.matrix_world @ Vector(corner) for mesh in meshes for corner in mesh.bound_box])
    least, most = Vector(corners.min(axis=0)), Vector(corners.max(axis=0))
    return (least + most) / 2, (most - least).length


def render(frame: Frame) -> numpy.ndarray:
    """Returns rows of RGBA, in sRGB, from the bottom up."""
    (middle, size), scene = frame, bpy.context.scene

    def add(data: bpy.types.ID, direction: Vector) -> bpy.types.Object:
        thing = bpy.data.objects.new(data.name, data)
        thing.location = middle + direction.normalized() * size
        thing.rotation_euler = direction.to_track_quat("Z", "Y").to_euler()
        scene.collection.objects.link(thing)
        return thing

    camera, sun = bpy.data.cameras.new("Camera"), bpy.data.lights.new("Sun", "SUN")
    camera.type, camera.ortho_scale, camera.clip_start, camera.clip_end = "ORTHO", size * 0.85, size / 100, size * 3
    sun.energy, sun.angle = 2.5, 0.3
    scene.camera = add(camera, Vector((0.45, -1, 0.5)))
    add(sun, Vector((-0.5, -0.8, 0.7)))
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (0.35, 0.38, 0.42, 1)
    scene.render.engine, scene.cycles.samples, scene.cycles.max_bounces = "CYCLES", 12, 1
    scene.cycles.use_denoising, scene.cycles.use_adaptive_sampling, scene.render.film_transparent = False, False, True
    scene.view_settings.view_transform, scene.render.dither_intensity = "Standard", 0
    scene.render.resolution_x = scene.render.resolution_y = SIDE
    scene.render.filepath = os.path.abspath("render.png")
    bpy.ops.render.render(write_still=True)
    return numpy.array(bpy.data.images.load(scene.render.filepath).pixels).reshape(SIDE, SIDE, 4)


def on_chequers(picture: numpy.ndarray) -> numpy.ndarray:
    squares = (numpy.indices((SIDE, SIDE)) // 8).sum(axis=0) % 2 * 0.15 + 0.1
    return picture[..., :3] * picture[..., 3:] + squares[..., None] * (1 - picture[..., 3:])


def differing_area(theirs: numpy.ndarray, ours: numpy.ndarray) -> float:
    """Returns how much of the model looks different. Blocks of pixels are averaged, so that noise does not count."""

    def blocks(picture: numpy.ndarray) -> numpy.ndarray:
        pixels = numpy.dstack([picture[..., :3] * picture[..., 3:], picture[..., 3]])
        return pixels.reshape(SIDE // BLOCK, BLOCK, SIDE // BLOCK, BLOCK, 4).mean(axis=(1, 3))

    one, other = blocks(theirs), blocks(ours)
    covered = (numpy.maximum(one[..., 3], other[..., 3]) > 0.05).sum()
    return float((abs(one - other).max(axis=2) > MOST_ERROR).sum() / covered) if covered else 1.0


def render_model(path: str, frame: Frame, changes: list[Change]) -> numpy.ndarray:
    open_model(path)
    for change in changes:
        change()
    return render(frame)


def judge(path: str) -> numpy.ndarray | None:
    """Returns the model's tile of the contact sheet, unless it has no texture."""
    if not open_model(path):
        return None
    frame = frame_of_scene()
    theirs = render(frame)
    convert(path, "ours.glb")
    ours = render_model("ours.glb", frame, [])
    pictures, area = [on_chequers(theirs), on_chequers(ours)], differing_area(theirs, ours)
    detail = f"({area:.1%} differs)"
    known = [(reason, change) for names, reason, change in BLENDERS if re.search(names, path) and area > MOST_AREA]
    changes = [change for _, change in known]
    if known:
        theirs, ours = render_model(path, frame, changes), render_model("ours.glb", frame, changes)
        area = differing_area(theirs, ours)
        detail += f" {'; '.join(reason for reason, _ in known)}: apart from that, {area:.1%}"
    verdict(path, area <= MOST_AREA, detail)
    if fault := FAULTS.get(os.path.basename(path)):
        faulty = differing_area(theirs, render_model("ours.glb", frame, [*changes, fault[1]]))
        verdict(f"  {fault[0]} would be noticed", faulty > MOST_AREA, f"({faulty:.1%} differs)")
    tile = numpy.hstack([*pictures, abs(on_chequers(theirs) - on_chequers(ours)) * 3, numpy.ones((SIDE, 4, 3))])
    color = RED if area > MOST_AREA else YELLOW if known else GREEN
    return numpy.vstack([numpy.full((5, tile.shape[1], 3), color), tile])


def write_sheet(tiles: list[numpy.ndarray]) -> None:
    tiles = tiles + [numpy.ones_like(tiles[0])] * (-len(tiles) % COLUMNS)
    sheet = numpy.vstack([numpy.hstack(tiles[at : at + COLUMNS]) for at in range(0, len(tiles), COLUMNS)][::-1])
    image = bpy.data.images.new("Sheet", sheet.shape[1], sheet.shape[0])
    image.pixels = numpy.dstack([sheet.clip(0, 1), numpy.ones(sheet.shape[:2])]).ravel()
    image.save(filepath=f"{os.environ['SCENEKEEP_JUDGES']}/renders/looks.png")


def main() -> None:
    wanted = sys.argv[1:] or [""]
    paths = [path for path in [*older(), *exported(wanted)] if any(part in path for part in wanted)]
    tiles = {path: tile for path in paths if (tile := judge(path)) is not None}
    write_sheet(list(tiles.values()))
    own = sum(path.startswith("older") for path in tiles)
    counts = f"({own} from the corpus, and {len(tiles) - own} that Blender exported)"
    verdict(f"{len(tiles)} textured models were compared", len(tiles) >= LEAST_MODELS or wanted != [""], counts)
    finish()


if __name__ == "__main__":
    main()
