// Plays each clip of a cooked and an uncooked file, alone and blended with the next or with the rest pose, and measures in world space how far
// apart the two put what each node moves. The vertices are the uncooked file's, so only the animation is judged.
const { execFileSync } = require("node:child_process");
const { readFileSync } = require("node:fs");
const { pathToFileURL } = require("node:url");

const SAMPLES = 37;
// A channel is within 1/16,384 of the size of what it moves, and a limb is a chain of several.
const MOST = 1 / 4096;

process.chdir(process.argv[2]);
const threeModule = (path) => import(new URL(`../${path}`, pathToFileURL(require.resolve("three"))));
let THREE, loader;

async function convert(input, flags) {
  execFileSync(process.env.SCENEKEEP, ["convert", input, "out.glb", "--overwrite", ...flags], { stdio: "pipe" });
  const gltf = await loader.parseAsync(new Uint8Array(readFileSync("out.glb")).buffer, "");
  // A node is known by its name and its ancestors', and then by its place among those that are named alike.
  const nodes = new Map();
  const name = (node) => (node.parent ? `${name(node.parent)}/${node.userData.name ?? ""}` : "");
  gltf.scene ??= new THREE.Group();
  gltf.scene.traverse((node) => {
    if (gltf.parser.associations.get(node)?.nodes === undefined) return;
    let key = name(node);
    while (nodes.has(key)) key += "+";
    nodes.set(key, node);
  });
  return { ...gltf, nodes, mixer: new THREE.AnimationMixer(gltf.scene) };
}

// Returns for each node the box, in its own space, of its origin and the vertices that follow it.
function boxes({ scene, nodes }) {
  const all = new Map([...nodes.values()].map((node) => [node, new THREE.Box3().expandByPoint(new THREE.Vector3())]));
  const point = new THREE.Vector3();
  scene.traverse((mesh) => {
    const { position, skinIndex, skinWeight } = mesh.geometry?.attributes ?? {};
    for (let vertex = 0; vertex < position?.count; vertex++) {
      if (!mesh.isSkinnedMesh) (all.get(mesh) ?? all.get(mesh.parent)).expandByPoint(point.fromBufferAttribute(position, vertex));
      for (let nth = 0; mesh.isSkinnedMesh && nth < 4; nth++) {
        if (skinWeight.getComponent(vertex, nth) === 0) continue;
        const joint = skinIndex.getComponent(vertex, nth);
        point.fromBufferAttribute(position, vertex).applyMatrix4(mesh.skeleton.boneInverses[joint]);
        all.get(mesh.skeleton.bones[joint])?.expandByPoint(point);
      }
    }
  });
  return all;
}

function pose({ scene, mixer, animations }, clips, fraction) {
  for (const [nth, index] of clips.entries()) {
    const action = mixer.clipAction(animations[index]).play();
    Object.assign(action, { paused: true, time: animations[index].duration * fraction, weight: clips.length > 1 ? 0.3 + 0.4 * nth : 1 });
  }
  mixer.update(0);
  scene.updateMatrixWorld();
}

function compare(plain, cooked) {
  const summary = ({ animations }) => JSON.stringify(animations.map((clip) => [clip.name, clip.duration]));
  if (summary(plain) !== summary(cooked)) throw new Error("the clips' names or durations differ");
  const [box, worst] = [boxes(plain), { error: 0, feet: 0, fraction: 0, weight: 0 }];
  const animated = new Set(plain.animations.flatMap((clip) => clip.tracks.map((track) => track.name.replace(/\.\w+$/, ""))));
  const isAnimated = (node) => animated.has(node.name) || animated.has(node.uuid);
  const moves = (node) => node !== null && (isAnimated(node) || moves(node.parent));
  const moving = [...plain.nodes].filter(([, node]) => moves(node));
  const lost = moving.find(([key, node]) => isAnimated(node) && !cooked.nodes.has(key));
  if (lost) throw new Error(`the node ${lost[0]} is gone`);
  const sizes = new Map(moving.map(([, node]) => [node, sizeOfModel(node, moves, box)]));
  const [one, other] = [new THREE.Vector3(), new THREE.Vector3()];
  const measure = ([key, node]) => {
    const [{ min, max }, twin] = [box.get(node), cooked.nodes.get(key)];
    for (let corner = 0; twin && corner < 8; corner++) {
      other.copy(one.set(corner & 1 ? max.x : min.x, corner & 2 ? max.y : min.y, corner & 4 ? max.z : min.z));
      const error = one.applyMatrix4(node.matrixWorld).distanceTo(other.applyMatrix4(twin.matrixWorld));
      worst.error = Math.max(worst.error, error);
      worst.fraction = Math.max(worst.fraction, error / sizes.get(node));
      if (/^(foot|toe)/i.test(node.name)) worst.feet = Math.max(worst.feet, error);
    }
    for (const [nth, weight] of (twin?.morphTargetInfluences ?? []).entries()) {
      worst.weight = Math.max(worst.weight, Math.abs(weight - node.morphTargetInfluences[nth]));
    }
  };
  for (const index of plain.animations.keys()) {
    for (const clips of [[index], [index, (index + 1) % plain.animations.length]]) {
      for (let sample = 0; sample <= SAMPLES; sample++) {
        for (const file of [plain, cooked]) pose(file, clips, sample / SAMPLES);
        moving.forEach(measure);
      }
    }
    for (const file of [plain, cooked]) file.mixer.stopAllAction();
  }
  return worst;
}

// The diagonal, at rest, of all that is below the node's highest animated ancestor.
function sizeOfModel(node, moves, box) {
  if (moves(node.parent)) return sizeOfModel(node.parent, moves, box);
  const whole = new THREE.Box3();
  node.updateWorldMatrix(true, true);
  node.traverse((part) => box.has(part) && whole.union(box.get(part).clone().applyMatrix4(part.matrixWorld)));
  return whole.min.distanceTo(whole.max) || 1;
}

async function main() {
  THREE = await threeModule("build/three.module.js");
  const { GLTFLoader } = await threeModule("examples/jsm/loaders/GLTFLoader.js");
  const { MeshoptDecoder } = await threeModule("examples/jsm/libs/meshopt_decoder.module.js");
  const withoutTextures = () => ({ name: "without textures", loadMaterial: async () => new THREE.MeshBasicMaterial() });
  loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).register(withoutTextures);

  const rows = readFileSync("gltf.tsv", "utf8").trim().split("\n").slice(1);
  const valid = rows.map((row) => row.split("\t")).filter(([, errors]) => errors === "0");
  const models = valid.map(([path]) => path).filter((path) => readFileSync(path).includes('"channels"'));
  for (const input of [...models, "town/levels/main.world"]) {
    const plain = await convert(input, ["--no-record"]);
    for (const target of ["web", "plain"]) {
      const { error, feet, fraction, weight } = compare(plain, await convert(input, ["--target", target, "--textures", "keep"]));
      const isRight = fraction <= MOST && weight <= MOST;
      if (!isRight) process.exitCode = 1;
      const [most, ofFeet] = [error, feet].map((length) => (length * 1000).toFixed(3));
      console.log(`${isRight ? "" : "FAILED: "}${input}, ${target}: ${most} mm (${fraction.toExponential(1)} of its size), feet ${ofFeet} mm`);
    }
  }
}

main();
