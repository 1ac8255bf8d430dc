// Converts each model in a copy of the corpus, and checks the results with no help from Scenekeep.
const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");
const validator = require("gltf-validator");

process.chdir(process.argv[2]);
const NEIGHBOUR = "courtyard/models/banner.glb";

function convert(from, to, ...options) {
  const line = ["convert", from, to, "--root", ".", "--force", "--json", ...options];
  const run = spawnSync(process.env.SCENEKEEP, line, { encoding: "utf8" });
  assert.equal(run.status, 0, run.stdout + run.stderr);
  return JSON.parse(run.stdout).problems;
}

function sidecar(file, uri) {
  if (uri.startsWith("data:")) return Buffer.from(uri.split(",")[1], "base64");
  return fs.readFileSync(path.join(path.dirname(file), decodeURIComponent(uri)));
}

function load(file) {
  const bytes = fs.readFileSync(file);
  const end = bytes.toString("latin1", 0, 4) === "glTF" ? 20 + bytes.readUInt32LE(12) : 0;
  const json = JSON.parse((end ? bytes.subarray(20, end) : bytes).toString().replace(/^\uFEFF/, ""));
  const buffers = (json.buffers ?? []).map((it, at) => (it.uri ? sidecar(file, it.uri) : !at && end && bytes.subarray(end + 8)));
  return { file, json, buffers };
}

async function validate(file) {
  const externalResourceFunction = async (uri) => sidecar(file, uri);
  const { issues } = await validator.validateBytes(fs.readFileSync(file), { externalResourceFunction, maxIssues: 0 });
  const errors = issues.messages.filter((it) => it.severity === 0).map((it) => `${it.pointer}: ${it.message}`);
  assert.deepEqual(errors.slice(0, 3), [], `${file} is invalid: ${errors.slice(0, 3)}`);
}

// The extensions that have a payload somewhere, whatever `extensionsUsed` claims.
function extensions(value, found = new Set()) {
  for (const [key, child] of Object.entries(value && typeof value === "object" ? value : {})) {
    if (key === "extensions") Object.keys(child).forEach((name) => found.add(name));
    if (key !== "extras") extensions(child, found);
  }
  return found;
}

const sha = (bytes) => createHash("sha1").update(bytes).digest("hex");
const LISTS = {
  mesh: "meshes", material: "materials", camera: "cameras", sampler: "samplers", source: "images", index: "textures",
  bufferView: "bufferViews", indices: "accessors", inverseBindMatrices: "accessors", input: "accessors", output: "accessors",
  children: "nodes", attributes: "accessors", targets: "accessors", values: "bufferViews",
  arrayOffsets: "bufferViews", stringOffsets: "bufferViews", skin: "skins", joints: "names", skeleton: "names",
  light: "KHR_lights_punctual.lights", variants: "KHR_materials_variants.variants",
  propertyTable: "EXT_structural_metadata.propertyTables", propertyTextures: "EXT_structural_metadata.propertyTextures",
};

// A hash of an item with every index replaced by what it leads to, down to the bytes. Renumbering must not change it.
function meaning(gltf, list, index) {
  const key = `${list}/${index}`;
  gltf.known ??= new Map();
  if (gltf.known.has(key)) return gltf.known.get(key);
  const [holder, inner] = list.split(".");
  const item = inner ? gltf.json.extensions[holder][inner][index] : gltf.json[list === "names" ? "nodes" : list][index];
  const bytes = (range) => (gltf.buffers[range.buffer] || Buffer.of()).subarray(range.byteOffset ?? 0).subarray(0, range.byteLength);
  let result;
  if (list === "names") result = [item.name, item.translation, item.matrix];
  else if (list === "images") result = sha(item.uri ? sidecar(gltf.file, item.uri) : bytes(gltf.json.bufferViews[item.bufferView]));
  else if (list === "bufferViews") result = [item.byteStride, sha(bytes(item.extensions?.EXT_meshopt_compression ?? item))];
  else result = expand(gltf, item, list);
  gltf.known.set(key, sha(JSON.stringify(result)));
  return gltf.known.get(key);
}

function expand(gltf, value, within, list) {
  if (typeof value === "number" && list) return meaning(gltf, list, value);
  if (Array.isArray(value)) return value.map((it) => expand(gltf, it, within, list));
  if (!value || typeof value !== "object") return value;
  const members = Object.keys(value).filter((key) => key !== "extras" || within !== "nodes").sort();
  return members.map((key) => {
    if (key === "KHR_draco_mesh_compression") return [value[key].attributes, meaning(gltf, "bufferViews", value[key].bufferView)];
    if (key === "extras") return value[key];
    const isName = list === "accessors" && typeof value[key] === "number" && key !== "bufferView" && within !== "accessors";
    return [key, expand(gltf, value[key], within, key === "ids" ? within : isName ? list : key === "light" && value.mesh !== undefined ? undefined : LISTS[key])];
  });
}

function roots({ json }) {
  if (json.scenes) return json.scenes[json.scene ?? 0].nodes ?? [];
  const below = new Set((json.nodes ?? []).flatMap((it) => [...(it.children ?? []), ...(it.extensions?.MSFT_lod?.ids ?? [])]));
  return [...(json.nodes ?? []).keys()].filter((at) => !below.has(at));
}

// Each animation channel of the nodes below `tops`, as what it moves and with which numbers.
function motion(gltf, tops) {
  const order = [];
  const visit = (at) => {
    order.push(at);
    gltf.json.nodes[at].children?.forEach(visit);
  };
  tops.forEach(visit);
  return (gltf.json.animations ?? []).flatMap(({ channels, samplers }) =>
    channels.filter((it) => order.includes(it.target.node)).map(({ target, sampler }) =>
      [order.indexOf(target.node), target.path, meaning(gltf, "accessors", samplers[sampler].input), meaning(gltf, "accessors", samplers[sampler].output)]));
}

// The number of triangles in an OBJ, and the sums of their corners.
function drawn(file) {
  const [points, sums] = [[], [0, 0, 0, 0]];
  for (const words of fs.readFileSync(file, "utf8").split("\n").map((it) => it.split(" "))) {
    if (words[0] === "v") points.push([...words.slice(1, 4).map(Number), 1]);
    if (words[0] === "f") words.slice(1).forEach((it) => points[parseInt(it) - 1].forEach((x, at) => (sums[at] += Math.abs(x))));
  }
  return sums;
}

function placeTwice(file) {
  const entities = [NEIGHBOUR, file, file].map((asset, at) => ({ id: `e${at}`, components: { transform: { translation: [at, 0, 0] }, mesh: { asset } } }));
  fs.writeFileSync("twice.world", JSON.stringify({ format: "scenekeep.world", version: 1, id: "00000000-0000-4000-8000-000000000001", entities }));
  return convert("twice.world", "twice.glb");
}

function drawsTheSameAsAWorld(file) {
  convert(file, "direct.obj");
  convert(file, "foreign.world");
  convert("foreign.world", "foreign.obj");
  const [direct, again] = [drawn("direct.obj"), drawn("foreign.obj")];
  direct.forEach((sum, at) => assert(Math.abs(sum - again[at]) <= 1e-4 * (1 + sum), `as a world it draws ${again}, not ${direct}`));
}

const reported = [];
async function judgeGltf(file) {
  const original = load(file);
  convert(file, "alone.glb");
  await validate("alone.glb");
  const alone = load("alone.glb");
  // The one thing that is added to a valid model: a fallback for a specular-glossiness material that has none.
  original.json.materials?.forEach((material, at) => {
    if (!material.extensions?.KHR_materials_pbrSpecularGlossiness) return;
    material.pbrMetallicRoughness ??= alone.json.materials[at].pbrMetallicRoughness;
    assert(material.pbrMetallicRoughness, `material ${at} has no fallback`);
  });
  for (const key of Object.keys(original.json).filter((it) => !["buffers", "bufferViews", "images"].includes(it))) {
    assert.deepEqual(alone.json[key], original.json[key], `converting it changed ${key}`);
  }
  for (const list of ["bufferViews", "images"]) {
    original.json[list]?.forEach((_, at) => assert.equal(meaning(alone, list, at), meaning(original, list, at), `${list} ${at} differs`));
  }
  assert.deepEqual(extensions(alone.json), extensions(original.json));

  const problems = placeTwice(file);
  await validate("twice.glb");
  const twice = load("twice.glb");
  const kept = extensions(twice.json);
  for (const name of [...extensions(original.json)].filter((it) => !kept.has(it))) {
    assert(problems.some((it) => it.message.includes(name)), `${name} was lost without a word`);
    reported.push(`${name} of ${file}`);
  }
  for (const tops of [1, 2].map((at) => (twice.json.nodes[at].children ?? []).slice(0, roots(original).length))) {
    const trees = (gltf, nodes) => nodes.map((at) => meaning(gltf, "nodes", at));
    assert.deepEqual(trees(twice, tops), trees(original, roots(original)), "a placement is not the model");
    assert.deepEqual(motion(twice, tops), motion(original, roots(original)), "a placement moves otherwise");
  }
  drawsTheSameAsAWorld(file);
}

async function judgeOlder(file) {
  convert(file, "alone.glb");
  await validate("alone.glb");
  placeTwice(file);
  await validate("twice.glb");
  drawsTheSameAsAWorld(file);
}

async function judgeWorld(file) {
  for (const [out, ...options] of [["level.glb"], ["level 10%.gltf"], ["shipped.glb", "--no-record"]]) {
    convert(file, out, ...options);
    await validate(out);
  }
}

async function main() {
  const rows = fs.readFileSync("gltf.tsv", "utf8").split("\n").map((it) => it.split("\t"));
  const older = fs.readdirSync("older", { recursive: true }).filter((it) => /\.(obj|fbx)$/i.test(it));
  for (const [what, judge, files, least] of [
    ["valid glTF models", judgeGltf, rows.filter((it) => it[1] === "0").map((it) => it[0]), 300],
    ["OBJ and FBX models", judgeOlder, older.map((it) => `older/${it}`), 39],
    ["levels", judgeWorld, ["town/levels/main.world", "courtyard/levels/main.world"], 2],
  ]) {
    let passed = 0;
    for (const file of files) {
      await judge(file).then(() => passed++, (error) => console.log(`FAILED ${file}: ${error.message.slice(0, 500)}`));
    }
    console.log(`${passed} of ${files.length} ${what} passed.`);
    if (passed < Math.max(least, files.length)) process.exitCode = 1;
  }
  console.log(`Extensions left out, each with a problem that names it: ${reported.join(", ") || "none"}.`);
}

main();
