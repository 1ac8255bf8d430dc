"""Blender and Scenekeep count the same triangles in the same bounds."""

import glob
import os

import bpy
import numpy
from session import agree, blenders_measure, convert, finish, is_hidden, open_file, our_measure, verdict


def render(name):
    scene = bpy.context.scene
    for thing in scene.objects:
        thing.hide_render = is_hidden(thing)
    scene.camera = next(thing for thing in scene.objects if thing.type == "CAMERA")
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (0.5, 0.65, 0.9, 1)
    scene.render.engine, scene.cycles.samples, scene.cycles.max_bounces = "CYCLES", 6, 2
    scene.cycles.use_denoising = False
    scene.view_settings.view_transform = "Khronos PBR Neutral"
    scene.render.resolution_x, scene.render.resolution_y = 800, 450
    scene.render.filepath = f"{os.environ['SCENEKEEP_JUDGES']}/renders/{name}.png"
    bpy.ops.render.render(write_still=True)
    pixels = numpy.array(bpy.data.images.load(scene.render.filepath).pixels).reshape(-1, 4)[:, :3]
    covered = (abs(pixels - pixels[-1]).max(axis=1) > 0.1).mean()
    # Blender paints a texture that it can't find in magenta.
    magenta = ((pixels[:, 0] > 0.6) & (pixels[:, 2] > 0.6) & (pixels[:, 1] < 0.1)).mean()
    verdict(f"{name} renders", covered > 0.15 and magenta < 0.001, f"({covered:.0%} is not sky)")


for level in ["town", "courtyard"]:
    convert(f"{level}/levels/main.world", f"{level}.glb")
    convert(f"{level}/levels/main.world", f"{level}.obj")
    ours = our_measure(f"{level}.obj")
    open_file(f"{level}.glb", export_import_convert_lighting_mode="COMPAT")
    # Blender poses a model by its first animation, and an OBJ has it at rest.
    for armature in bpy.data.armatures:
        armature.pose_position = "REST"
    agree(f"{level} as GLB", ours, blenders_measure())
    render(f"{level}-glb")
    for thing in list(bpy.context.scene.objects):
        if thing.type == "MESH":
            bpy.data.objects.remove(thing)
    bpy.ops.wm.obj_import(filepath=f"{level}.obj")
    agree(f"{level} as OBJ", ours, blenders_measure())
    render(f"{level}-obj")

for model in sorted(glob.glob("older/**/*.obj", recursive=True) + glob.glob("older/**/*.fbx", recursive=True)):
    convert(model, "model.obj")
    source = model
    with open(model, "rb") as file:
        data = file.read()
    if data[:2] in (b"\xfe\xff", b"\xff\xfe"):
        # Blender reads no UTF-16.
        source = "narrow.obj"
        with open(source, "wb") as file:
            file.write(data.decode("utf-16").encode())
    open_file(source)
    agree(model, our_measure("model.obj"), blenders_measure())
finish()
