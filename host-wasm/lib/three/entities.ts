// Reads the entities out of a cooked file's extras, which three.js has put in `userData`. docs/cooking.md has the layout.
import type { InstancedMesh, Object3D } from "three";
import type { GLTF } from "three/addons/loaders/GLTFLoader.js";

import type { Json } from "../envelope.js";

/** One of a level's entities. */
export interface Entity {
  /** Its id, after those of the prefab instances that it is in, as in `house/lamp/bulb`. */
  readonly id: string;
  readonly name: string;
  /** The id of the entity that it moves with. */
  readonly parent: string | undefined;
  /** Whether the level hides it. What is below it is then not drawn either. */
  readonly hidden: boolean;
  /** The components that glTF has no place for. A `resource` in one is a key of the level's `resources`. */
  readonly components: Record<string, Json>;
  /** All of its extras, with its custom properties. */
  readonly extras: Record<string, Json>;
}

/** @internal One copy of an instanced mesh. */
export interface Instance {
  readonly mesh: InstancedMesh;
  readonly index: number;
  readonly part: Part;
}

/** @internal An entity, and how it is drawn. */
export interface Placed {
  entity: Entity;
  /** It has none while it is only a row of a table. */
  object?: Object3D;
  /** Those that draw the entity itself, which say where it is. */
  instances: Instance[];
  /** Those that draw other nodes of its model. */
  looseParts: Instance[];
  children: Placed[];
  /** Whether nothing at or below it is instanced any more. */
  isSeparate?: boolean;
}

/** A run of a mesh's instances: one for each row of a table. */
interface Part {
  table: number;
  /** Of the model's node that had the mesh. */
  name?: string;
  extras?: Record<string, Json>;
  /** From the mesh's space to its entity's. */
  offset?: number[];
}

interface Table {
  count: number;
  ids?: (string | null)[];
  namePrefix?: string;
  names?: (string | null)[];
  parents?: (string | null)[];
  extras?: (Record<string, Json> | null)[];
}

function isInstanced(object: Object3D): object is InstancedMesh {
  return "isInstancedMesh" in object;
}

/** @internal The id of the nearest entity at or above `object`. */
export function idAbove(object: Object3D | null): string | undefined {
  while (object && typeof object.userData.entityId !== "string") object = object.parent;
  return object?.userData.entityId as string | undefined;
}

function place(id: string, name: string, parent: string | undefined, extras: Record<string, Json>): Placed {
  const components = (extras.components ?? {}) as Record<string, Json>;
  return { entity: { id, name, parent, hidden: extras.hidden === true, components, extras }, instances: [], looseParts: [], children: [] };
}

/** @internal Returns every entity by its id, and the entity of each row of each instanced mesh. */
export function readEntities({ scene, parser }: GLTF): [Map<string, Placed>, Map<Object3D, (Placed | undefined)[]>] {
  const entities = new Map<string, Placed>();
  const holder = scene.children.findLast((root) => Array.isArray(root.userData.instances));
  const tables = (holder?.userData.instances ?? []) as Table[];
  // three.js makes names unique, and mixes a node's name and its mesh's extras into `userData`.
  const { nodes = [] } = parser.json as { nodes?: { name?: string; extras?: Record<string, Json> }[] };
  const written = new Map(nodes.map((node) => [node.extras?.entityId, node]));
  scene.traverse((object) => {
    const { entityId: id, hidden } = object.userData as Record<string, Json>;
    if (hidden === true) object.visible = false;
    if (typeof id !== "string") return;
    const { name = id, extras = {} } = written.get(id) ?? {};
    entities.set(id, { ...place(id, name, idAbove(object.parent), extras), object });
  });

  for (const { ids = [], namePrefix = "", names, parents, extras } of tables) {
    for (const [row, id] of ids.entries()) {
      if (id === null || entities.has(id)) continue;
      const name = names?.[row];
      entities.set(id, place(id, typeof name === "string" ? namePrefix + name : id, parents?.[row] ?? undefined, { entityId: id, ...extras?.[row] }));
    }
  }

  const owners = new Map<Object3D, (Placed | undefined)[]>();
  for (const node of holder?.children ?? []) {
    const parts = (node.userData.parts ?? []) as Part[];
    // A node with several primitives is a group above their meshes.
    for (const mesh of [node, ...node.children].filter(isInstanced)) {
      const rows: (Placed | undefined)[] = [];
      for (const part of parts) {
        const { count, ids, parents } = tables[part.table] as Table;
        for (let row = 0; row < count; row++) {
          const [id, parent] = [ids?.[row], parents?.[row]];
          const owner = typeof (id ?? parent) === "string" ? entities.get(String(id ?? parent)) : undefined;
          (typeof id === "string" ? owner?.instances : owner?.looseParts)?.push({ mesh, index: rows.length, part });
          rows.push(owner);
        }
      }
      owners.set(mesh, rows);
    }
  }
  for (const placed of entities.values()) {
    if (placed.entity.parent !== undefined) entities.get(placed.entity.parent)?.children.push(placed);
  }
  return [entities, owners];
}
