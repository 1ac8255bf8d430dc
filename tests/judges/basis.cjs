// Judges NAME.basis.glb in a folder, for each NAME, by the extension's rules and beside NAME.png.glb in Chromium.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const validator = require("gltf-validator");
const { chromium } = require("playwright-core");

const [folder, ...names] = process.argv.slice(2);
const THREE = path.resolve("host-wasm/node_modules/three");
// ETC1S has one hue to a block, so a small, saturated texture gets about 29.
const LEAST_DECIBELS = 27;

// The validator does not look inside a KTX2, so the extension's own rules are checked here.
async function validate(glb) {
  const { issues } = await validator.validateBytes(glb, { maxIssues: 0 });
  assert.deepEqual(issues.messages.filter((issue) => issue.severity === 0), []);
  const end = 20 + glb.readUInt32LE(12);
  const gltf = JSON.parse(glb.subarray(20, end));
  assert.ok(gltf.extensionsRequired.includes("KHR_texture_basisu"));
  const colors = gltf.materials.map((material) => material.pbrMetallicRoughness?.baseColorTexture?.index);
  gltf.textures.forEach((texture, index) => {
    const image = gltf.images[texture.extensions.KHR_texture_basisu.source];
    const ktx = glb.subarray(end + 8 + (gltf.bufferViews[image.bufferView].byteOffset ?? 0));
    const [width, height, levels, scheme, descriptor] = [20, 24, 40, 44, 48].map((at) => ktx.readUInt32LE(at));
    assert.deepEqual([image.mimeType, width % 4, height % 4], ["image/ktx2", 0, 0]);
    assert.equal(levels, 1 + Math.floor(Math.log2(Math.max(width, height))));
    // ETC1S with BasisLZ, in sRGB, or UASTC with zstd, linear and with no primaries.
    const [model, primaries, transfer] = ktx.subarray(descriptor + 12);
    assert.deepEqual([model, scheme, primaries, transfer], colors.includes(index) ? [163, 1, 1, 2] : [166, 2, 0, 1]);
  });
}

const PAGE = `<!doctype html><body style="margin: 0; width: 768px">
<script type="importmap">{"imports": {"three": "/three/build/three.module.js"}}</script>
<script type="module">
import * as THREE from "three";
import { GLTFLoader } from "/three/examples/jsm/loaders/GLTFLoader.js";
import { KTX2Loader } from "/three/examples/jsm/loaders/KTX2Loader.js";
const renderer = new THREE.WebGLRenderer();
renderer.setSize(384, 384);
const transcoder = new KTX2Loader().setTranscoderPath("/three/examples/jsm/libs/basis/").detectSupport(renderer);
window.draw = async (file) => {
  const { scene: model } = await new GLTFLoader().setKTX2Loader(transcoder).loadAsync(file);
  const { center, radius } = new THREE.Box3().setFromObject(model).getBoundingSphere(new THREE.Sphere());
  const camera = new THREE.PerspectiveCamera(40, 1, radius / 10, radius * 10);
  camera.position.set(center.x, center.y, center.z + radius * 2.2);
  const light = new THREE.DirectionalLight(0xffffff, 3);
  light.position.set(1, 1, 2);
  renderer.setClearColor(0x405060);
  renderer.render(new THREE.Scene().add(model, light, new THREE.AmbientLight()), camera);
  const canvas = Object.assign(document.createElement("canvas"), { width: 384, height: 384 });
  const context = document.body.appendChild(canvas).getContext("2d");
  context.drawImage(renderer.domElement, 0, 0);
  return Array.from(context.getImageData(0, 0, 384, 384).data).filter((_, at) => at % 4 < 3);
};
</script>`;

async function main() {
  const browser = await chromium.launch({ executablePath: "/usr/bin/chromium", args: ["--enable-unsafe-swiftshader"] });
  try {
    const page = await browser.newPage();
    // Every request is answered from here, so nothing reaches a socket.
    await page.route("http://localhost/**", (route) => {
      const { pathname } = new URL(route.request().url());
      if (pathname === "/") return route.fulfill({ contentType: "text/html", body: PAGE });
      return route.fulfill({ path: pathname.startsWith("/three/") ? THREE + pathname.slice(6) : folder + pathname });
    });
    await page.goto("http://localhost/");
    for (const name of names) {
      await validate(fs.readFileSync(path.join(folder, `${name}.basis.glb`)));
      const expected = await page.evaluate(`draw("/${name}.png.glb")`);
      const drawn = await page.evaluate(`draw("/${name}.basis.glb")`);
      const error = drawn.reduce((sum, value, at) => sum + (value - expected[at]) ** 2, 0) / drawn.length;
      const decibels = 10 * Math.log10(255 ** 2 / error);
      console.log(`${name}: ${decibels.toFixed(1)} dB`);
      await page.screenshot({ path: path.join(process.env.SCENEKEEP_JUDGES, "renders/basis.png"), fullPage: true });
      assert.ok(new Set(expected).size > 50, `${name} shows nothing`);
      assert.ok(decibels >= LEAST_DECIBELS, `${name} looks different`);
    }
  } finally {
    await browser.close();
  }
}

main();
