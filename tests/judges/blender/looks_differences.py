"""The differences that `looks.py` accepts as Blender's, and those that it must notice."""

from collections.abc import Callable

import bpy
from looks_models import image_behind, image_nodes, link_images_directly

Change = Callable[[], None]


def shaders() -> list[bpy.types.Node]:
    trees = [material.node_tree for material in bpy.data.materials if material.node_tree]
    return [node for tree in trees for node in tree.nodes if node.type == "BSDF_PRINCIPLED"]


def without(*inputs: str) -> Change:
    """Returns what takes the maps off some inputs of every shader."""

    def change() -> None:
        for shader in shaders():
            for link in [link for name in inputs for link in shader.inputs[name].links]:
                shader.id_data.links.remove(link)

    return change


def flip_uvs() -> None:
    for mesh in bpy.data.meshes:
        for corner in mesh.uv_layers[0].uv:
            corner.vector.y = 1 - corner.vector.y


def read_data_as_data() -> None:
    for _, node in image_nodes():
        links = node.outputs["Color"].links
        if links and all(link.to_socket.type == "VALUE" or link.to_node.type == "NORMAL_MAP" for link in links):
            node.image = node.image.copy()
            node.image.colorspace_settings.name = "Non-Color"


def keep_colors_whole() -> None:
    for image in bpy.data.images:
        image.alpha_mode = "CHANNEL_PACKED"


def make_opaque() -> None:
    keep_colors_whole()
    without("Alpha")()
    for shader in shaders():
        shader.inputs["Alpha"].default_value = 1


def show_only_color_maps() -> None:
    for shader in shaders():
        color = shader.inputs["Base Color"]
        if color.links and not image_behind(color):
            shader.id_data.links.remove(color.links[0])
        color.default_value = (0.8, 0.8, 0.8, 1)
        shader.inputs["Specular IOR Level"].default_value = 0
    link_images_directly()


def use_first_uv_set() -> None:
    for node in [node for shader in shaders() for node in shader.id_data.nodes if node.type == "UVMAP"]:
        node.uv_map = ""


def drop_undefined_materials() -> None:
    for material in [material for material in bpy.data.materials if not material.name.startswith("Material_0")]:
        bpy.data.materials.remove(material)


def show_only_shapes() -> None:
    bpy.data.batch_remove(list(bpy.data.materials))
    for mesh in bpy.data.meshes:
        mesh.materials.clear()


# Where Blender's importer is the one that is wrong: a pattern for the models' names, why, and what to do to both scenes so
# that the rest of them is still compared.
BLENDERS: list[tuple[str, str, Change]] = [
    (r"\.obj$", "Blender reads an MTL's maps of normals, roughness and metal as sRGB", read_data_as_data),
    (r"(Sided_03|Roughness_11|UV_04)\.obj$", "it darkens an opaque material by its colour map's alpha", keep_colors_whole),
    (r"UV_04\.obj$", "it paints faces that have no material in its own grey", drop_undefined_materials),
    (
        r"(Sided_03|Roughness_11|UV_04|_293_.*|maya_textured_cube.*)\.fbx$",
        "Blender takes opacity from any colour map that has alpha, whether the FBX names another map for it or none",
        make_opaque,
    ),
    (r"maya_(duplicated|textured)", "Blender drops DiffuseFactor by a map, and makes Lambert shine", show_only_color_maps),
    (r"maya_duplicated", "it ignores the UV set that a texture names", use_first_uv_set),
    (r"maya_texture_layers", "Blender reads no layered texture, and glTF has one UV set for colour and alpha", show_only_shapes),
    (r"zbrush_d20", "Blender's materials do not show the paint on vertices", show_only_color_maps),
]

# Faults that the comparison must notice when they are put into our GLB.
FAULTS: dict[str, tuple[str, Change]] = {
    "car_taxi.obj": ("upside-down textures", flip_uvs),
    "NormalTangentTest.obj": ("a lost normal map", without("Normal")),
    "Material_AlphaMask_01.obj": ("lost transparency", without("Alpha")),
    "Material_07.fbx": ("a lost emission map", without("Emission Color")),
    "Material_MetallicRoughness_11.obj": ("lost maps of metal and roughness", without("Metallic", "Roughness")),
}
