// A loaded level.
import { type AnimationClip, type Camera, type Group, type Intersection, Matrix4, Mesh, Object3D } from "three";
import type { GLTF } from "three/addons/loaders/GLTFLoader.js";

import type { Json } from "../envelope.js";
import { type Entity, idAbove, type Instance, type Placed, readEntities } from "./entities.js";

const COLLAPSED = new Matrix4().makeScale(0, 0, 0);

function worldMatrixOf({ mesh, index }: Instance): Matrix4 {
  mesh.updateWorldMatrix(true, false);
  const matrix = new Matrix4();
  mesh.getMatrixAt(index, matrix);
  return matrix.premultiply(mesh.matrixWorld);
}

/** Adds `child` to `parent`, at a place in the world. */
function addAt(parent: Object3D, child: Object3D, world: Matrix4): void {
  parent.updateWorldMatrix(true, false);
  parent.matrixWorld.clone().invert().multiply(world).decompose(child.position, child.quaternion, child.scale);
  parent.add(child);
}

/** A cooked level: its scene, and its entities by id. */
export class Level {
  /** Add it to your scene. */
  readonly scene: Group;
  readonly cameras: Camera[];
  readonly animations: AnimationClip[];
  /** The level's own `settings`. */
  readonly settings: Record<string, Json>;
  /** The documents, such as sounds and bodies, that components name. The files in them are named from the project's root. */
  readonly resources: Record<string, Json>;
  /** Every entity by its id, instanced and hidden ones too. */
  readonly entities: ReadonlyMap<string, Entity>;
  readonly #placed: Map<string, Placed>;
  readonly #owners: Map<Object3D, (Placed | undefined)[]>;

  /** Takes a cooked file that a `GLTFLoader` has loaded, and hides what the level hides. */
  constructor(readonly gltf: GLTF) {
    ({ scene: this.scene, cameras: this.cameras, animations: this.animations } = gltf);
    this.settings = (gltf.scene.userData.settings ?? {}) as Record<string, Json>;
    this.resources = (gltf.scene.userData.resources ?? {}) as Record<string, Json>;
    [this.#placed, this.#owners] = readEntities(gltf);
    this.entities = new Map(Array.from(this.#placed, ([id, { entity }]) => [id, entity]));
  }

  /** The entity that a raycast hit. three.js also hits what is not drawn, which gives `undefined`. */
  entityAt({ object, instanceId }: Pick<Intersection, "object" | "instanceId">): Entity | undefined {
    for (let above: Object3D | null = object; above; above = above.parent) if (!above.visible) return undefined;
    const id = idAbove(object);
    return this.#owners.get(object)?.[instanceId ?? -1]?.entity ?? (id === undefined ? undefined : this.entities.get(id));
  }

  /** Where an entity is, from its own space to the world's. This costs no draw call. */
  worldMatrix(id: string): Matrix4 {
    const { object, instances } = this.#find(id);
    object?.updateWorldMatrix(true, false);
    if (object) return object.matrixWorld.clone();
    const instance = instances[0] as Instance;
    const { offset } = instance.part;
    return offset ? worldMatrixOf(instance).multiply(new Matrix4().fromArray(offset).invert()) : worldMatrixOf(instance);
  }

  /** An entity as an object to move, hide or remove. Whatever was instanced at or below it gets meshes, and draw calls, of its own. */
  object(id: string): Object3D {
    const top = this.#find(id);
    const waiting = [top];
    for (let placed; (placed = waiting.pop()); ) {
      if (placed.isSeparate) continue;
      placed.isSeparate = true;
      const object = this.#objectOf(placed);
      for (const instance of [...placed.instances.splice(0), ...placed.looseParts.splice(0)]) {
        const { mesh, index, part } = instance;
        const own = new Mesh(mesh.geometry, mesh.material);
        const { visible, castShadow, receiveShadow, renderOrder } = mesh;
        Object.assign(own, { name: part.name ?? "", userData: { ...part.extras }, visible, castShadow, receiveShadow, renderOrder });
        own.layers.mask = mesh.layers.mask;
        addAt(object, own, worldMatrixOf(instance));
        mesh.setMatrixAt(index, COLLAPSED);
        mesh.instanceMatrix.needsUpdate = true;
      }
      for (const child of placed.children) waiting.push(child);
    }
    return this.#objectOf(top);
  }

  #find(id: string): Placed {
    const placed = this.#placed.get(id);
    if (!placed) throw new RangeError(`the level has no entity \`${id}\``);
    return placed;
  }

  /** Makes the entity's node, and its parents', if the cook removed them. */
  #objectOf(placed: Placed): Object3D {
    if (placed.object) return placed.object;
    const { id, name, parent, extras } = placed.entity;
    const above = parent === undefined ? undefined : this.#placed.get(parent);
    const object = Object.assign(new Object3D(), { name, userData: extras });
    addAt(above ? this.#objectOf(above) : this.scene, object, this.worldMatrix(id));
    return (placed.object = object);
  }
}
