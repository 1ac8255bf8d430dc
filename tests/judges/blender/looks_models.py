"""The textured models that `looks.py` renders: the corpus's own, and those that Blender exports from its glTF."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path

import bpy

# Each is exported as OBJ and as FBX.
EXPORTED = [
    "town/models/kaykit/car_taxi.gltf",
    "town/models/kaykit/building_A.gltf",
    "town/models/kaykit/watertower.gltf",
    "town/models/kenney/pavement-fountain.glb",
    "town/models/kenney/building-garage.glb",
    "town/models/characters/Knight.glb",
    "gltf/samples/NormalTangentTest/**/*.gltf",
    "gltf/samples/TextureCoordinateTest/**/*.gltf",
    "gltf/samples/TextureSettingsTest/**/*.gltf",
    "gltf/generator/Material/*_07.gltf",
    "gltf/generator/Material_AlphaBlend/*_01.gltf",
    "gltf/generator/Material_AlphaBlend/*_05.gltf",
    "gltf/generator/Material_AlphaMask/*_01.gltf",
    "gltf/generator/Material_DoubleSided/*_03.gltf",
    "gltf/generator/Material_MetallicRoughness/*_11.gltf",
    "gltf/generator/Mesh_PrimitivesUV/*_04.gltf",
]


def older() -> list[str]:
    return sorted(glob.glob("older/**/*.obj", recursive=True) + glob.glob("older/**/*.fbx", recursive=True))


def image_nodes() -> Iterator[tuple[bpy.types.NodeTree, bpy.types.Node]]:
    for material in bpy.data.materials:
        for node in list(material.node_tree.nodes) if material.node_tree and material.users else []:
            if node.type == "TEX_IMAGE":
                yield material.node_tree, node


def image_behind(socket: bpy.types.NodeSocket) -> bpy.types.Node | None:
    for link in socket.links:
        if link.from_node.type == "TEX_IMAGE":
            return link.from_node
        for earlier in link.from_node.inputs:
            if found := image_behind(earlier):
                return found
    return None


def link_images_directly() -> None:
    """The exporters see only an image that is next to the shader, and glTF's importer puts arithmetic between."""
    for material in bpy.data.materials:
        for shader in [node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED"]:
            for name in ["Base Color", "Alpha", "Roughness", "Metallic", "Emission Color"]:
                if image := image_behind(shader.inputs[name]):
                    material.node_tree.links.new(image.outputs["Alpha" if name == "Alpha" else "Color"], shader.inputs[name])


def exported(wanted: list[str]) -> Iterator[str]:
    for pattern in EXPORTED:
        source = min(glob.glob(f"{os.environ['SCENEKEEP_CORPUS']}/{pattern}", recursive=True))
        name = Path(source).stem
        paths = [f"exported/{name}/{name}.{suffix}" for suffix in ["obj", "fbx"]]
        if not any(part in path for part in wanted for path in paths):
            continue
        os.makedirs(f"exported/{name}")
        bpy.ops.wm.read_factory_settings(use_empty=True)
        bpy.ops.import_scene.gltf(filepath=source, disable_bone_shape=True)
        for number, image in enumerate(bpy.data.images):
            path = Path(f"exported/{name}/{number}.{'jpg' if image.file_format == 'JPEG' else 'png'}").absolute()
            path.write_bytes(image.packed_file.data)
            image.filepath = str(path)
            image.unpack(method="REMOVE")
        link_images_directly()
        # Half of the OBJ files have the statements for PBR, and half say it in Phong's terms.
        is_pbr = EXPORTED.index(pattern) % 2 == 0
        bpy.ops.wm.obj_export(filepath=paths[0], path_mode="STRIP", export_pbr_extensions=is_pbr)
        bpy.ops.export_scene.fbx(filepath=paths[1], path_mode="STRIP", bake_anim=False, colors_type="NONE")
        yield from paths
