// The export preview draws what it can, and says why it can't draw the rest.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { testdata } from "./fixtures.js";
import { coloured, folderOf, level, solidKtx2, square, textured } from "./models.js";
import { colourAtCentre, difference, download, drop, keep, picture, settled, texts, visit } from "./preview.js";

const seed = (name) => readFileSync(join(testdata, "seeds", name));
const size = [840, 520];

async function show(page, scene) {
  await page.selectOption("#scene", scene);
  await settled(page);
}

test("Draco, meshopt and KTX2 are drawn", async (t) => {
  const names = ["tent-draco.glb", "tent-meshopt.glb", "tent-meshopt-khr.glb"];
  const files = Object.fromEntries(names.map((name) => [name, seed(name)]));
  const page = await visit(t, { size, draws: true, folder: folderOf({ ...files, "basis.gltf": textured("image/ktx2", solidKtx2(0, 200, 0)) }) });
  assert.equal(await colourAtCentre(page), "green");
  const pictures = [];
  for (const name of names) {
    await show(page, name);
    assert.deepEqual(await texts(page, "#notice, #verdict"), ["", "Ready to ship"], name);
    pictures.push(await picture(page));
  }
  await page.evaluate(() => (document.querySelector("#view").style.opacity = 0));
  const empty = await picture(page);
  for (const drawn of pictures) assert.ok(difference(drawn, empty) > 0.02);
});

test("a prop that can't be decoded is named, and the level is drawn without it", async (t) => {
  const damaged = seed("tent-draco.glb");
  damaged.fill(0xff, damaged.indexOf("DRACO") + 11);
  const folder = folderOf({ ...level(["a.glb", "b.gltf", "a.glb"]), "a.glb": damaged, "b.gltf": coloured(1, 0, 0) });
  const page = await visit(t, { size, draws: true, folder, expected: /DRACOLoader|^Error$|^JSHandle/ });
  assert.equal(await colourAtCentre(page), "red");
  assert.match(await page.textContent("#problems"), /The mesh .* can't be decoded, so it is not drawn/);
});

test("specular-glossiness keeps its colour, and a damaged texture and a file with no scene get plain words", async (t) => {
  const png = readFileSync(join(testdata, "courtyard/textures/moss.png"));
  const extensions = { KHR_materials_pbrSpecularGlossiness: { diffuseFactor: [0, 0, 1, 1], specularFactor: [0, 0, 0] } };
  const folder = folderOf({
    "a.gltf": square({ extensions }, { extensionsUsed: Object.keys(extensions), extensionsRequired: Object.keys(extensions) }),
    "damaged.gltf": textured("image/png", png.fill(7, 29, png.length - 12)),
    "mirror.gltf": square({ pbrMetallicRoughness: { baseColorFactor: [0, 1, 0, 1], roughnessFactor: 0 } }),
    "empty.gltf": square({}, { scene: undefined, scenes: undefined }),
  });
  const page = await visit(t, { size, draws: true, folder, expected: /Couldn't load texture|Image corrupt/ });
  assert.equal(await colourAtCentre(page), "blue");
  await show(page, "mirror.gltf");
  assert.equal(await colourAtCentre(page), "green", "metal has something to reflect");
  await show(page, "damaged.gltf");
  assert.match(await page.textContent("#problems"), /The image paint can't be decoded/);
  assert.match(await page.textContent("#verdict"), /warning/);
  await show(page, "empty.gltf");
  assert.match(await page.innerText("#notice"), /^This file has no scene/);
  await keep(page, "no-scene");
});

test("a browser with no WebGL is told so, and can still download", async (t) => {
  const page = await visit(t);
  await drop(page, join(testdata, "seeds/tent-draco.glb"));
  assert.match(await page.innerText("#notice"), /^This browser has no WebGL 2/);
  assert.equal((await download(page, "scene")).name, "tent-draco.glb");
});
