// The entities of a scene that three.js has loaded, by id: each with its name, parent, extras and matrix.
import { Matrix4 } from "three";

/** Those of a cooked file, found as `docs/cooking.md` says. */
export function cookedEntities(scene) {
  const entities = new Map();
  scene.traverse((holder) => {
    for (const node of holder.userData.instances ? holder.children : []) {
      let index = 0;
      for (const part of node.userData.parts) {
        const table = holder.userData.instances[part.table];
        const undoOffset = part.offset ? new Matrix4().fromArray(part.offset).invert() : new Matrix4();
        for (let row = 0; row < table.count; row++, index++) {
          const [id, name, matrix] = [table.ids?.[row], table.names?.[row], new Matrix4()];
          if (!id) continue;
          node.getObjectByProperty("isInstancedMesh", true).getMatrixAt(index, matrix);
          entities.set(id, {
            name: typeof name === "string" ? (table.namePrefix ?? "") + name : id,
            parent: table.parents?.[row] ?? undefined,
            extras: table.extras?.[row] ?? {},
            matrix: matrix.premultiply(node.matrixWorld).multiply(undoOffset),
          });
        }
      }
    }
  });
  scene.traverse(({ userData, parent, matrixWorld }) => {
    if (!userData.entityId) return;
    entities.set(userData.entityId, { name: userData.name, parent: parent.userData.entityId, extras: userData, matrix: matrixWorld });
  });
  return entities;
}

/** Those of an uncooked file, found by its record. Only the world's own have their components there. */
export function recordedEntities(scene) {
  const own = JSON.parse(scene.userData.scenekeep).entities;
  const recordOf = (node) => JSON.parse(node.userData.scenekeep ?? "{}");
  const idOf = (record) => (record.inner ? `${own[record.of].id}/${record.inner}` : record.entity?.id);
  const entities = new Map();
  scene.traverse((node) => {
    const record = recordOf(node);
    if (!idOf(record)) return;
    const components = record.entity?.components ?? {};
    entities.set(idOf(record), { name: node.userData.name, parent: idOf(recordOf(node.parent)), components, matrix: node.matrixWorld });
  });
  return entities;
}

const IN_GLTF = ["transform", "mesh", "material", "prefab", "light", "camera", "animation", "appearance", "terrain", "extras"];

/** The ids of the `recorded` entities that the cooked `scene` lacks, or has with another name, parent, place or components. */
export function lostEntities(recorded, scene) {
  const cooked = cookedEntities(scene);
  const isKept = ([id, expected]) => {
    const found = cooked.get(id);
    const hasComponent = (name) => {
      const component = found.extras.components?.[name];
      return component && (!component.resource || component.resource in scene.userData.resources);
    };
    return (
      found?.name === expected.name &&
      found.parent === expected.parent &&
      found.matrix.elements.every((number, nth) => Math.abs(number - expected.matrix.elements[nth]) < 1e-3) &&
      Object.keys(expected.components).every((name) => IN_GLTF.includes(name) || hasComponent(name))
    );
  };
  return [...recorded].filter((entry) => !isKept(entry)).map(([id]) => id);
}
