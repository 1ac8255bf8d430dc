// `scenekeep/three` without a renderer. The judge `three` draws with it.
import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { Box3, Raycaster, Vector3 } from "three";

import { loadLevel, openPackage } from "../dist/three/index.js";
import { change, native, scratch } from "./fixtures.js";
import { serve } from "./server.js";

const folder = scratch();
const server = await serve({ game: folder });
after(server.close);
const url = (name) => `${server.origin}/game/${name}`;

// A model whose one mesh lies away from its origin, and is turned.
const part = { name: "lid", mesh: 0, translation: [0, 2, 0], rotation: [0, 0.6, 0, 0.8] };
const triangle = Buffer.from(new Float32Array([-1, 0, -1, 0, 0, 1, 1, 0, -1]).buffer).toString("base64");
const model = {
  asset: { version: "2.0" },
  scenes: [{ nodes: [0] }],
  nodes: [part],
  meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
  accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3", min: [-1, 0, -1], max: [1, 0, 1] }],
  bufferViews: [{ buffer: 0, byteLength: 36 }],
  buffers: [{ byteLength: 36, uri: `data:application/octet-stream;base64,${triangle}` }],
};
const crate = (number) => ({
  id: `crate-${number}`,
  name: `A wooden crate ${number}`,
  parent: number < 20 ? "cart" : undefined,
  components: { transform: { translation: [number * 4, 0, 0] }, mesh: { asset: "crate.gltf" }, loot: { coins: number } },
});
const entities = [
  { id: "cart", components: { transform: { translation: [0, 0, 10] } } },
  { id: "ghost", visible: false, components: { mesh: { shape: "box" }, extras: { name: "Boo" } } },
  ...Array.from({ length: 40 }, (_, number) => crate(number)),
];
const write = (name, json) => writeFileSync(join(folder, name), JSON.stringify(json));
write("crate.gltf", model);
write("main.world", { format: "scenekeep.world", version: 1, id: "8f3e0c52-57a1-4d0e-9c1b-6d2f0b7a3e11", settings: { fog: 3 }, entities });

function cooked(name, ...flags) {
  assert.ok(native("convert", join(folder, "main.world"), join(folder, name), ...flags).ok);
  return loadLevel(url(name));
}

const rounded = (vector) => vector.toArray().map((number) => Math.round(number * 1000) / 1000 + 0);
const positionOf = (level, id) => rounded(new Vector3().setFromMatrixPosition(level.worldMatrix(id)));

function entityBelow(level, x, z) {
  level.scene.updateMatrixWorld();
  const [hit] = new Raycaster(new Vector3(x, 9, z), new Vector3(0, -1, 0)).intersectObject(level.scene);
  return hit && level.entityAt(hit)?.id;
}

for (const target of ["web", "plain"]) {
  test(`${target}: every entity is found, and moves with its parent`, async () => {
    const level = await cooked(`${target}.glb`, "--target", target, "--keep-hidden");
    assert.equal(level.scene.getObjectsByProperty("isInstancedMesh", true).length, target === "web" ? 1 : 0);
    assert.deepEqual([...level.entities.keys()].sort(), entities.map(({ id }) => id).sort());
    const { name, parent, hidden, components } = level.entities.get("crate-7");
    assert.deepEqual([name, parent, hidden, components], ["A wooden crate 7", "cart", false, { loot: { coins: 7 } }]);
    assert.deepEqual([level.settings, level.entities.get("ghost").hidden, level.object("ghost").visible], [{ fog: 3 }, true, false]);
    assert.deepEqual([positionOf(level, "crate-7"), entityBelow(level, 28, 10)], [[28, 0, 10], "crate-7"]);

    assert.deepEqual([level.entities.get("ghost").name, level.entities.get("ghost").extras.name, entityBelow(level, 0, 0)], ["ghost", "Boo", undefined]);

    level.object("cart").position.z = 50;
    assert.deepEqual([positionOf(level, "crate-7"), positionOf(level, "crate-30")], [[28, 0, 50], [120, 0, 0]]);
    assert.deepEqual([entityBelow(level, 28, 10), entityBelow(level, 28, 50), entityBelow(level, 120, 0)], [undefined, "crate-7", "crate-30"]);
    const box = new Box3().setFromObject(level.object("crate-30"), true);
    assert.deepEqual([rounded(box.min), rounded(box.max)], [[118.76, 2, -1.24], [120.96, 2, 0.68]]);
    assert.throws(() => level.object("absent"), RangeError);
  });
}

test("a level comes from a package and its patch, and no other file is fetched", async () => {
  writeFileSync(join(folder, "film.bin"), crypto.getRandomValues(new Uint8Array(60_000)).join());
  write("export.json", { format: "scenekeep.export", version: 1, roots: ["main.world"], files: ["film.bin"] });
  const pack = (name, ...flags) => assert.ok(native("pack", join(folder, "export.json"), join(folder, name), "--store", ...flags).ok);
  pack("uncooked.skpack");
  pack("1.0.skpack", "--target", "web");
  change(folder, "main.world", '"coins":7}', '"coins":700}');
  pack("1.1.skpack", "--target", "web", "--base", join(folder, "1.0.skpack"));

  server.sent = 0;
  const level = await loadLevel("main.world", { from: await openPackage(url("1.0.skpack"), { patches: [url("1.1.skpack")] }) });
  assert.equal(level.entities.get("crate-7").components.loot.coins, 700);
  assert.ok(server.sent < statSync(join(folder, "1.0.skpack")).size / 2, `${server.sent} bytes were sent`);

  await assert.rejects(loadLevel("main.world", { from: await openPackage(url("uncooked.skpack")) }), /main\.world.*target `web`/);
  await assert.rejects(openPackage(url("absent.skpack")), /absent\.skpack.*404/);
  await assert.rejects(openPackage(url("1.1.skpack")), /1\.1\.skpack/);
  await assert.rejects(openPackage(`${server.origin}/`), /sent a web page/);
});

test("it does not bring in the module with the tools", () => {
  const [seen, waiting] = [new Set(), [new URL("../dist/three/index.js", import.meta.url)]];
  for (let file; (file = waiting.pop()); ) {
    const code = readFileSync(file, "utf8");
    assert.doesNotMatch(code, /full(_bg)?\.wasm"/, String(file));
    const imports = Array.from(code.matchAll(/(?:from|import) "(\.[^"]+)"/g), ([, name]) => new URL(name, file));
    waiting.push(...imports.filter(({ href }) => !seen.has(href) && seen.add(href)));
  }
  assert.ok(seen.size > 0);
});
