// The byte-level functions under Node, beside the native program.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { check, collect, convert, deps, diff, exportFiles, fetched, fetchHost, info, pack, Package, ScenekeepError, verify } from "scenekeep";
import { nodeHost } from "scenekeep/node";

import { courtyard, filesOf, hashes, native, nativeProducts, scratch, sha256, town } from "./fixtures.js";
import { serve } from "./server.js";
import { products } from "./shared.js";

const failsWith = (code, text = /./) => (error) =>
  error instanceof ScenekeepError && error.problems.some((problem) => problem.code === code && text.test(problem.message));

test("the town's GLB, manifest, zip and package are the native program's, from a map and from the disk", async () => {
  const expected = nativeProducts(town);
  assert.deepEqual(await products(filesOf(town)), expected);
  assert.deepEqual(await products(nodeHost(town)), expected);
  assert.deepEqual(await check(nodeHost(town)), native("check", town));
});

test("so are the courtyard's, over fetch, and a file that the server lacks is named", async (t) => {
  const server = await serve({ courtyard });
  t.after(server.close);
  const listing = Array.from(filesOf(courtyard), ([path, { length }]) => ({ path, size: length }));
  assert.deepEqual(await products(fetchHost(`${server.origin}/courtyard/`, listing)), nativeProducts(courtyard));
  const wrong = fetchHost(`${server.origin}/courtyard`, [...listing, { path: "scripts/gone.lua", size: 3 }]);
  await assert.rejects(collect(wrong), failsWith("io", /gone\.lua answered 404/));
});

test("an export's files, and each format's, are the native program's", async () => {
  const [out, files] = [scratch(), filesOf(courtyard)];
  native("export", courtyard, join(out, "export"));
  const exported = await exportFiles(files);
  assert.deepEqual(hashes(exported.files), hashes(filesOf(join(out, "export"))));
  assert.equal((await verify(exported.files)).ok, true);
  for (const name of ["main.gltf", "main.obj"]) {
    const folder = scratch();
    const { problems } = native("convert", join(courtyard, "levels/main.world"), join(folder, name));
    const converted = await convert(files, "levels/main.world", { name });
    assert.deepEqual([hashes(converted.files), converted.problems], [hashes(filesOf(folder)), problems]);
  }
});

test("imported textures and a patch are the native program's, and a package is read in parts", async (t) => {
  const [project, out] = [scratch(courtyard), scratch()];
  const plan = JSON.parse(readFileSync(join(project, "export.json")));
  writeFileSync(join(project, "export.json"), JSON.stringify({ ...plan, import: { "textures/*.png": { importer: "texture" } } }));
  native("pack", project, join(out, "full"), "--prefix", "/Game/");
  const full = await pack(nodeHost(project), "", { prefix: "/Game/" });
  const bell = readFileSync(join(project, "sounds/bell.wav")).fill(7, 5000, 5100);
  writeFileSync(join(project, "sounds/bell.wav"), bell);
  native("pack", project, join(out, "patch"), "--base", join(out, "full"));
  const patch = await pack(nodeHost(project), "", { bases: [full.content] });
  assert.deepEqual({ full: sha256(full.content), patch: sha256(patch.content) }, hashes(filesOf(out)));

  const server = await serve({ out });
  t.after(server.close);
  const game = await Package.open(fetched(`${server.origin}/out/full`, full.content.length), { patches: [patch.content] });
  assert.deepEqual([game.prefix, game.build], ["/Game/", patch.build]);
  assert.deepEqual(Buffer.from(await game.read("/Game/sounds/bell.wav")), bell);
  assert.deepEqual(Buffer.from(await game.read("sounds/bell.wav", { start: 4990, end: 5010 })), bell.subarray(4990, 5010));
  assert.deepEqual(game.entries.find((entry) => entry.path === "sounds/bell.sound").dependencies, ["sounds/bell.wav"]);
  assert.ok(server.sent < full.content.length / 2);
  await assert.rejects(game.read("nothing"), failsWith("missing-file"));
  game.close();
  await assert.rejects(game.read("sounds/bell.wav"), failsWith("io", /closed/));
  await assert.rejects(Package.open(full.content, { limits: { files: 3 } }), failsWith("limit-exceeded"));
  await assert.rejects(Package.open(full.content, { limits: { file: 3 } }), failsWith("malformed", /no limit `file`/));
  await assert.rejects(Package.open(patch.content), failsWith("missing-file", /its base/));
  await assert.rejects(Package.open(full.content.subarray(0, -1)), failsWith("corrupt"));
});

test("wrong case is an error with its place and the right spelling", async () => {
  const files = filesOf(courtyard);
  files.set("sounds/Bell.wav", files.get("sounds/bell.wav")).delete("sounds/bell.wav");
  const { ok, problems } = await check(files);
  const [{ code, path, pointer, line, hint }] = problems;
  assert.deepEqual([ok, code, path, pointer, hint], [false, "case-mismatch", "sounds/bell.sound", "/clips/0", "Write `Bell.wav`."]);
  assert.ok(line > 1);
  await assert.rejects(pack(files), failsWith("case-mismatch"));
});

test("a link out of the root is refused, and nothing is written to the host", async () => {
  const project = scratch(courtyard);
  await pack(nodeHost(project));
  assert.deepEqual([hashes(filesOf(project)), existsSync("/.scenekeep-output")], [hashes(filesOf(courtyard)), false]);
  symlinkSync(join(courtyard, "scripts/game.lua"), join(project, "scripts/outside.lua"));
  await assert.rejects(collect(nodeHost(project)), failsWith("outside-root"));
});

test("work reports its progress, and can be cancelled", async () => {
  const [stages, controller] = [new Set(), new AbortController()];
  await collect(filesOf(courtyard), "", { onProgress: ({ stage }) => stages.add(stage) });
  assert.deepEqual([...stages], ["reading", "hashing"]);
  const options = { signal: controller.signal, onProgress: () => controller.abort() };
  await assert.rejects(pack(filesOf(courtyard), "", options), failsWith("cancelled"));
});

test("wrong arguments, a damaged FBX and a host that misbehaves each get a clear error", async () => {
  await assert.rejects(check({}), /must be a Map/);
  await assert.rejects(check(new Map([["a.world", 7]])), /the content of `a.world`/);
  await assert.rejects(check([["../a.world", ""]]), /is no path of a file/);
  await assert.rejects(convert(filesOf(courtyard), "levels/main.world", {}), failsWith("malformed", /`to`/));
  await assert.rejects(convert([["a.fbx", "Kaydara FBX Binary  \0"]], "a.fbx", { to: "glb" }), failsWith("malformed", /FBX/));
  await assert.rejects(collect({ ...nodeHost(courtyard), list: () => 7 }), failsWith("io", /wrong shape/));
  await assert.rejects(collect({ ...nodeHost(courtyard), read: () => Promise.reject(new Error("offline")) }), /offline/);
});

test("every FBX converts to the native program's bytes", async () => {
  const folder = scratch(join(town, "../older/fbx"));
  const files = filesOf(folder);
  const models = Array.from(files.keys()).filter((path) => path.endsWith(".fbx"));
  assert.ok(models.length > 10);
  for (const model of models) {
    const out = join(scratch(), "out.glb");
    native("convert", join(folder, model), out, "--root", folder);
    const converted = await convert(files, model, { to: "glb" });
    assert.deepEqual(Object.values(hashes(converted.files)), [sha256(readFileSync(out))], model);
  }
});

test("what needs a JPEG's pixels is the native program's too", async () => {
  const project = scratch(courtyard);
  writeFileSync(join(project, "terrain/heights.png"), readFileSync(join(courtyard, "../models/slope.jpg")));
  for (const name of ["a.glb", "a.obj"]) {
    const out = scratch();
    assert.equal(native("convert", join(project, "levels/main.world"), join(out, name)).ok, true);
    for (const keepGoing of [false, true]) {
      assert.deepEqual(hashes((await convert(nodeHost(project), "levels/main.world", { name, keepGoing })).files), hashes(filesOf(out)));
    }
  }
});

test("the manual's example runs", () => {
  const [, example] = /```js\n(import .*?)```/s.exec(readFileSync(new URL("../../docs/browser.md", import.meta.url), "utf8"));
  const script = `process.chdir(process.argv[1]);\n${example}console.log(files.has("main.glb"), level.length);`;
  const folder = scratch();
  cpSync(courtyard, join(folder, "game"), { recursive: true });
  const printed = execFileSync(process.execPath, ["--input-type=module", "-e", script, folder], { cwd: import.meta.dirname });
  assert.equal(String(printed), `true ${readFileSync(join(courtyard, "levels/main.world")).length}\n`);
});

test("a cook, its report, and the answers of deps, info and diff are the native program's", async () => {
  const [project, out] = [scratch(courtyard), join(scratch(), "main.glb")];
  const [host, world] = [nodeHost(project), join(project, "levels/main.world")];
  const { report } = native("convert", world, out, "--target", "web");
  const cooked = await convert(host, "levels/main.world", { name: "main.glb", target: "web" });
  assert.deepEqual([sha256(cooked.files.get("main.glb")), cooked.report], [sha256(readFileSync(out)), report]);
  assert.deepEqual((await deps(host, "", { why: "sounds/bell.wav" })).chain, ["levels/main.world", "sounds/bell.sound", "sounds/bell.wav"]);
  assert.deepEqual(await info(host, "models/tower.glb"), native("info", join(project, "models/tower.glb")));
  writeFileSync(`${world}.old`, readFileSync(world, "utf8").replace("Cloister", "Yard"));
  assert.deepEqual(await diff(host, "levels/main.world.old", "levels/main.world"), native("diff", `${world}.old`, world));
});
