// Draws the uncooked and the cooked file with stock three.js, and compares the pictures.
/* global document, ImageData */
import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { lostEntities, recordedEntities } from "./entities.mjs";

const [MODEL_SIDE, LEVEL_SIDE] = [96, 448];
const BACKGROUND = [56, 64, 80];
/** A pixel differs visibly if a channel is further off than this. */
const VISIBLE = 24;
/** The clips that play in the town, whose two knights have a hundred and fifty. */
const LEVEL_CLIPS = /^(drive|Cheer|Walking_A \(statue\))$/;

const renderer = new THREE.WebGLRenderer({ preserveDrawingBuffer: true });
renderer.setClearColor(`rgb(${BACKGROUND})`);
renderer.debug.checkShaderErrors = false;
const draco = new DRACOLoader().setDecoderPath("/three/examples/jsm/libs/draco/gltf/");
const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).setDRACOLoader(draco);
const stage = new THREE.Scene().add(new THREE.AmbientLight(0xffffff, 0.8));
for (const direction of [[1, 2, 3], [-2, 1, -3]]) {
  stage.add(new THREE.DirectionalLight(0xffffff, 1.8).translateOnAxis(new THREE.Vector3(...direction), 1));
}

let reference;
let entityCount = 0;
const [results, blank] = [[], []];

async function load(name) {
  const gltf = await loader.loadAsync(`/scratch/${name}`);
  gltf.scene ??= new THREE.Group();
  gltf.scene.updateMatrixWorld(true);
  return gltf;
}

function snapshot(camera, side) {
  renderer.render(stage, camera);
  const [context, pixels] = [renderer.getContext(), new Uint8Array(side * side * 4)];
  context.readPixels(0, 0, side, side, context.RGBA, context.UNSIGNED_BYTE, pixels);
  const picture = new ImageData(side, side);
  for (let row = 0; row < side; row++) picture.data.set(pixels.subarray(row * side * 4, (row + 1) * side * 4), (side - 1 - row) * side * 4);
  return picture;
}

/** Pictures from the front and from behind at rest, and then from the front in the middle of each set of clips. */
function draw({ scene, animations }, { side, cameras, poses }) {
  renderer.setSize(side, side, false);
  scene.traverse((node) => (node.frustumCulled = false));
  stage.add(scene);
  const pictures = cameras.map((camera) => snapshot(camera, side));
  for (const clips of poses) {
    const mixer = new THREE.AnimationMixer(scene);
    for (const [index, time] of clips) mixer.clipAction(animations[index]).play().time = time;
    mixer.update(0);
    pictures.push(snapshot(cameras[0], side));
    mixer.stopAllAction();
  }
  stage.remove(scene);
  // Materials are kept, and with them their compiled shaders.
  scene.traverse((node) => {
    const textures = Object.values(node.material ?? {}).filter((value) => value?.isTexture);
    for (const used of [node.geometry, node.skeleton, ...textures]) used?.dispose();
  });
  return pictures;
}

function camerasAround(scene, isLevel) {
  const box = new THREE.Box3();
  scene.traverseVisible((node) => node.geometry && box.expandByObject(node, true));
  const { center, radius } = box.isEmpty() ? new THREE.Sphere(undefined, 1) : box.getBoundingSphere(new THREE.Sphere());
  return [[0.5, 0.6, 1], [-0.7, isLevel ? 0.6 : -0.4, -1]].map((direction) => {
    const camera = new THREE.PerspectiveCamera(40, 1, radius * 0.5, radius * 8);
    camera.position.set(...direction).setLength(radius * 2.9).add(center);
    camera.lookAt(center);
    return camera;
  });
}

/** How many pixels differ visibly from the colour that `other` returns for each byte. */
function countDifferent({ data }, other) {
  let count = 0;
  for (let start = 0; start < data.length; start += 4) {
    count += [start, start + 1, start + 2].some((byte) => Math.abs(data[byte] - other(byte)) > VISIBLE);
  }
  return count;
}

/** Draws `uncooked.glb`, with what it hides hidden. */
export async function setReference({ name, isLevel }) {
  const gltf = await load("uncooked.glb");
  for (const [object, { nodes } = {}] of gltf.parser.associations) {
    if (gltf.parser.json.nodes?.[nodes]?.extensions?.KHR_node_visibility?.visible === false) object.visible = false;
  }
  const middles = gltf.animations.map((clip, index) => [index, clip.duration * 0.43]);
  const poses = isLevel
    ? [middles.filter(([index]) => LEVEL_CLIPS.test(gltf.animations[index].name))]
    : [...new Set([middles[0], middles[middles.length >> 1], middles.at(-1)])].filter(Boolean).map((clip) => [clip]);
  const view = { side: isLevel ? LEVEL_SIDE : MODEL_SIDE, cameras: camerasAround(gltf.scene, isLevel), poses };
  const pictures = draw(gltf, view);
  gltf.scene.updateMatrixWorld(true);
  const entities = isLevel ? recordedEntities(gltf.scene) : new Map();
  entityCount += entities.size;
  const covered = Math.max(...pictures.map((picture) => countDifferent(picture, (byte) => BACKGROUND[byte % 4])));
  if (covered === 0) blank.push(name);
  if (isLevel && countDifferent(pictures[0], (byte) => pictures[2].data[byte]) === 0) throw new Error("no clip moves the level");
  reference = { name, isLevel, view, pictures, entities, covered };
}

/** Draws `cooked.glb`. It returns the share of the drawn pixels that differ in the worst picture, and the entities that it lacks. */
export async function compare(target) {
  const gltf = await load("cooked.glb");
  const lost = lostEntities(reference.entities, gltf.scene);
  const pictures = draw(gltf, reference.view);
  const counts = pictures.map((picture, nth) => countDifferent(picture, (byte) => reference.pictures[nth].data[byte]));
  // On a small model a single pixel of an edge would be a large share.
  const difference = Math.max(...counts) / Math.max(reference.covered, 1000);
  const shown = difference > 0 ? counts.indexOf(Math.max(...counts)) : pictures.length > 2 ? 2 : 0;
  const pairs = pictures.map((picture, nth) => [reference.pictures[nth], picture]);
  if (reference.covered + difference > 0) results.push({ name: reference.name, isLevel: reference.isLevel, target, difference, pairs, shown });
  return { difference, lost };
}

/** A grid of uncooked pictures, each with the cooked one to its right and a label below. */
function sheet(cells, side, columns) {
  const canvas = Object.assign(document.createElement("canvas"), {
    width: columns * (2 * side + 6),
    height: Math.max(1, Math.ceil(cells.length / columns)) * (side + 14),
  });
  const context = Object.assign(canvas.getContext("2d"), { font: "10px sans-serif" });
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.fillStyle = "white";
  cells.forEach(({ name, target, difference, pair }, nth) => {
    const [left, top] = [(nth % columns) * (2 * side + 6), Math.floor(nth / columns) * (side + 14)];
    pair.forEach((picture, half) => context.putImageData(picture, left + half * side, top));
    const stem = name.split("/").at(-1).replace(/\.\w+$/, "").slice(-22);
    context.fillText(`${stem} ${target} ${(100 * difference).toFixed(1)}%`, left, top + side + 10);
  });
  return canvas.toDataURL();
}

export function finish() {
  const models = results.filter((result) => !result.isLevel).map((result) => ({ ...result, pair: result.pairs[result.shown] }));
  const levels = results.filter((result) => result.isLevel).flatMap((result) => result.pairs.map((pair) => ({ ...result, pair })));
  const sheets = {
    targets: sheet(models.filter((model) => model.target === "web"), MODEL_SIDE, 12),
    "targets-worst": sheet(models.toSorted((one, other) => other.difference - one.difference).slice(0, 36), MODEL_SIDE, 6),
    "targets-town": sheet(levels, LEVEL_SIDE, 2),
  };
  return { sheets, blank, entities: entityCount };
}
