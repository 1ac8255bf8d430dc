// Preparing a loaded model to be drawn, and freeing it.
import { InstancedMesh, Line, type Material, Mesh, type Object3D, Points, SkinnedMesh, Texture } from "three";

const isDrawn = (object: Object3D): object is Mesh | Line | Points => object instanceof Mesh || object instanceof Line || object instanceof Points;

/** three.js keeps this extension, but does not act on it. */
function isHidden({ userData }: Object3D): boolean {
  const extensions = userData.gltfExtensions as { KHR_node_visibility?: { visible?: boolean } } | undefined;
  return extensions?.KHR_node_visibility?.visible === false;
}

/** Hides what is hidden and turns shadows on. It returns whether anything is left to draw. */
export function prepare(model: Object3D): boolean {
  let drawsSomething = false;
  model.traverse((object) => (object.visible = !isHidden(object)));
  model.traverseVisible((object) => {
    drawsSomething ||= isDrawn(object);
    if (object instanceof Mesh) object.castShadow = object.receiveShadow = true;
  });
  model.updateMatrixWorld(true);
  return drawsSomething;
}

/** Frees what a model holds on the GPU. */
export function dispose(model: Object3D): void {
  const held = new Set<{ dispose(): void }>();
  model.traverse((object) => {
    if (!isDrawn(object)) return;
    held.add(object.geometry);
    if (object instanceof InstancedMesh) held.add(object);
    if (object instanceof SkinnedMesh) held.add(object.skeleton);
    for (const material of ([object.material].flat() as Material[]).filter((material) => !held.has(material))) {
      held.add(material);
      for (const value of Object.values(material)) if (value instanceof Texture) held.add(value);
    }
  });
  for (const resource of held) resource.dispose();
}
