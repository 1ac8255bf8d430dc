// Cooks each file, validates the results, and has `page.mjs` compare them in Chromium.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { promisify } from "node:util";

import { launch } from "../../../host-wasm/test/chromium.js";

const validator = createRequire(import.meta.url)("gltf-validator");
const { SCENEKEEP, SCENEKEEP_CORPUS, SCENEKEEP_JUDGES } = process.env;
const [scratch, ...wanted] = process.argv.slice(2);
const TOWN = "town/levels/main.world";
/** The share of the pixels drawn that may differ visibly. Lossy textures and rounded normals move a few edges and glints. */
// The worst for `web` is 1.9%: a lossy texture that is drawn small, with no mipmaps.
const TOLERANCE = { web: 0.025, desktop: 0.002, plain: 0.002 };

const FOLDERS = { three: join(import.meta.dirname, "../../../host-wasm/node_modules/three"), judge: import.meta.dirname, scratch };
const INDEX = `<!doctype html><script type="importmap">
  {"imports": {"three": "/three/build/three.module.js", "three/addons/": "/three/examples/jsm/"}}</script>`;

async function serve(request, response) {
  const [, folder, ...steps] = new URL(request.url, "http://localhost").pathname.split("/");
  if (!folder) return response.writeHead(200, { "content-type": "text/html" }).end(INDEX);
  const bytes = folder in FOLDERS && (await readFile(join(FOLDERS[folder], ...steps)).catch(() => null));
  if (!bytes) return response.writeHead(404).end();
  const type = /\.m?js$/.test(request.url) ? "text/javascript" : "application/octet-stream";
  response.writeHead(200, { "content-type": type, "cache-control": "no-store" }).end(bytes);
}

async function convert(file, name, ...options) {
  const line = ["convert", join(SCENEKEEP_CORPUS, file), join(scratch, name), "--root", SCENEKEEP_CORPUS, "--overwrite", ...options];
  await promisify(execFile)(SCENEKEEP, line);
  return readFileSync(join(scratch, name));
}

const jsonOf = (glb) => JSON.parse(glb.subarray(20, 20 + glb.readUInt32LE(12)));

/** What a game may look for by name or needs to be told, whatever is instanced or renumbered. */
function checkNothingIsLost(uncooked, cooked, target) {
  const text = JSON.stringify(cooked);
  const tables = (cooked.nodes ?? []).flatMap((node) => node.extras?.instances ?? []);
  const shortened = tables.flatMap((table) => (table.names ?? []).map((name) => (table.namePrefix ?? "") + name));
  for (const { name } of (uncooked.nodes ?? []).filter((node) => node.name)) {
    assert(text.includes(JSON.stringify(name)) || shortened.includes(name), `the node ${name} is lost`);
  }
  const clips = (gltf) => (gltf.animations ?? []).map((clip) => clip.name);
  assert.deepEqual(clips(cooked), clips(uncooked), "the clips differ");
  assert.equal(cooked.asset.copyright, uncooked.asset.copyright, "the copyright differs");
  const added = (cooked.extensionsRequired ?? []).filter((name) => !uncooked.extensionsRequired?.includes(name));
  if (target !== "web") assert.deepEqual(added, [], `it requires ${added}`);
}

async function judge(page, file) {
  const uncooked = await convert(file, "uncooked.glb");
  await page.evaluate((options) => globalThis.judge.setReference(options), { name: file, isLevel: file === TOWN });
  let previous = Buffer.of();
  for (const target of Object.keys(TOLERANCE)) {
    const cooked = await convert(file, "cooked.glb", "--target", target);
    if (cooked.equals(previous)) continue;
    previous = cooked;
    const { issues } = await validator.validateBytes(cooked, { maxIssues: 0 });
    const errors = issues.messages.filter((issue) => issue.severity === 0).map((issue) => `${issue.pointer}: ${issue.message}`);
    assert.equal(errors.length, 0, `for ${target} it is invalid: ${errors.slice(0, 3)}`);
    checkNothingIsLost(jsonOf(uncooked), jsonOf(cooked), target);

    const { difference, lost } = await page.evaluate((name) => globalThis.judge.compare(name), target);
    assert(difference <= TOLERANCE[target], `for ${target}, ${(100 * difference).toFixed(1)}% of the pixels differ`);
    assert.equal(lost.length, 0, `for ${target} these entities are lost or changed: ${lost}`);
  }
}

const rows = readFileSync(join(SCENEKEEP_CORPUS, "gltf.tsv"), "utf8").split("\n").map((row) => row.split("\t"));
const all = [TOWN, ...rows.filter(([, errors]) => errors === "0").map(([file]) => file)];
const files = all.filter((file) => wanted.length === 0 || wanted.some((part) => file.includes(part)));
assert(all.length > 300 && files.length > 0, "there is too little to judge");

const server = createServer(serve).listen(0, "127.0.0.1");
await once(server, "listening");
const browser = await launch();
try {
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  await page.evaluate(async () => void (globalThis.judge = await import("/judge/page.mjs")));
  let passed = 0;
  for (const file of files) {
    await judge(page, file).then(() => passed++, (error) => console.log(`FAILED ${file}: ${error.message.slice(0, 500)}`));
  }
  const { sheets, blank, entities } = await page.evaluate(() => globalThis.judge.finish());
  for (const [name, url] of Object.entries(sheets)) {
    writeFileSync(join(SCENEKEEP_JUDGES, "renders", `${name}.png`), url.split(",")[1], "base64");
  }
  console.log(`${passed} of ${files.length} files passed for each target. The town has ${entities} entities.`);
  // The validator's own cases have next to nothing to draw.
  const unseen = blank.filter((file) => !file.startsWith("gltf/validator/"));
  console.log(`Even uncooked, ${blank.length} show nothing, of which these are models: ${unseen.join(", ") || "none"}.`);
  if (passed < files.length || unseen.length > 5) process.exitCode = 1;
} finally {
  await browser.close();
  server.close();
}
