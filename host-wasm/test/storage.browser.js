// The package in a browser, and saving to its private file system.
import assert from "node:assert/strict";
import test, { after } from "node:test";
import { isDeepStrictEqual } from "node:util";

import { launch, pageWithWorker } from "./browsers.js";
import { filesOf, nativeProducts, scratch, town } from "./fixtures.js";
import { serve } from "./server.js";
import { edit, rename } from "./shared.js";

const profile = scratch();
const server = await serve({ town });
let browser = await launch({}, profile);
after(() => browser.close().then(server.close));

const document = (kind, digit, more = {}) =>
  JSON.stringify({ format: `scenekeep.${kind}`, version: 1, id: `${digit}f3c4e4b-111a-4005-a514-2dc66d9d8b88`, name: "Old", ...more });
const OLD = {
  "main.world": document("world", 1, { resources: { stone: { path: "stone.material" } } }),
  "stone.material": document("material", 2),
  "notes.txt": "to be deleted",
};
const NEW = {
  "main.world": OLD["main.world"].replace("Old", "New"),
  "stone.material": OLD["stone.material"].replace("Old", "New"),
  "maps/heights.raw": "sculpted",
};
const EDIT = edit(
  rename("main.world", "New"),
  rename("stone.material", "New"),
  { path: "maps/heights.raw", revision: 0, bytes: btoa("sculpted") },
  { path: "notes.txt", delete: true },
);

test("the town's GLB, manifest, zip and package are the native program's", async () => {
  const { page, worker } = await pageWithWorker(browser, server.origin);
  const listing = Array.from(filesOf(town), ([path, { length }]) => ({ path, size: length }));
  const made = await worker.evaluate((listing) => shared.products(scenekeep.fetchHost("/town", listing)), listing);
  assert.deepEqual(made, nativeProducts(town));
  await page.close();
});

test("a save whose page is closed at any step is all old or all new after recovery", async (t) => {
  const { page: own, worker: survivor } = await pageWithWorker(browser, server.origin);
  const recover = async ([folder, direction]) => {
    const session = await scenekeep.Session.start(await scenekeep.opfsHost(folder), { autosave: false });
    const client = await scenekeep.Client.connect(session);
    const found = await storage.texts(folder);
    await client.claim();
    const opens = await client.call("open", { document: "main.world" }).then(() => "opens", (error) => error.problems[0].code);
    await client.call("recover", { direction });
    const recovered = await storage.texts(folder);
    await client.call("open", { document: "main.world" });
    await client.call("edit", shared.edit(shared.rename("main.world", "Later")));
    await client.call("save");
    await session.close();
    return { found, opens, recovered, later: (await storage.texts(folder))["main.world"] };
  };
  const seen = { steps: 0, interrupted: 0, mixed: 0 };
  const save = ([folder, files, edits, stop]) => storage.fill(folder, files).then(() => storage.save(folder, edits, stop));

  /** Closes a page that holds a project for each of `stops`, with a save that stands there. It gives those left pending. */
  const closeAt = async (stops, direction) => {
    const { page, worker } = await pageWithWorker(browser, server.origin);
    const reached = await Promise.all(stops.map((stop) => worker.evaluate(save, [`${direction}-${stop}`, OLD, EDIT, stop])));
    assert.deepEqual(reached, stops.map((stop) => (stop > seen.steps ? seen.steps : "stopped")));
    await page.close();
    const judge = async (stop) => {
      const folder = `${direction}-${stop}`;
      const { found, opens, recovered, later } = await survivor.evaluate(recover, [folder, direction]);
      const isWhole = isDeepStrictEqual(found, OLD) || isDeepStrictEqual(found, NEW);
      for (const [path, text] of Object.entries(found)) assert.ok([OLD[path], NEW[path]].includes(text), `${folder}: ${path} is torn`);
      if (opens === "opens") assert.ok(isWhole && isDeepStrictEqual(recovered, found), folder);
      else assert.deepEqual([opens, recovered], ["save-interrupted", direction === "finish" ? NEW : OLD], folder);
      if (stop > seen.steps) assert.deepEqual(found, NEW);
      assert.match(later, /Later/, folder);
      seen.interrupted += opens !== "opens";
      seen.mixed += !isWhole;
      return opens === "opens" ? [] : [stop];
    };
    return (await Promise.all(stops.map(judge))).flat();
  };
  seen.steps = await survivor.evaluate(save, ["whole", OLD, EDIT, Infinity]);
  const everyStep = Array.from({ length: seen.steps + 1 }, (_, at) => at + 1);
  await closeAt(await closeAt(everyStep, "finish"), "rollback");
  t.diagnostic(JSON.stringify(seen));
  assert.ok(seen.steps > 20 && seen.interrupted > 8 && seen.mixed > 2);
  await own.close();
});

test("writes end although garbage is collected all the while", { timeout: 60_000 }, async () => {
  const { page, worker } = await pageWithWorker(browser, server.origin);
  const written = await worker.evaluate(async () => {
    const host = await scenekeep.opfsHost("collected");
    setInterval(() => globalThis.gc?.({ type: "major", execution: "async" }));
    const write = (_, at) => [host.write(`/collected/${at}`, [Uint8Array.of(97)]), storage.fill("collected", { [`${at}.txt`]: "a" })];
    await Promise.all(Array.from({ length: 20 }, write).flat());
    return Object.values(await storage.texts("collected")).join("");
  });
  assert.equal(written, "a".repeat(40));
  await page.close();
});

/** Opens `folder` as an editor's page would, and leaves its client in `globalThis.client`. */
async function editorPage(folder, document, source) {
  const page = await browser.newPage();
  await page.goto(server.origin);
  const open = async ([folder, document, source]) => {
    const { Client, openStored } = await import("/dist/index.js");
    globalThis.client = await Client.connect(openStored(folder, { autosave: false, patience: 300 }));
    await globalThis.client.claim();
    await globalThis.client.call("open", { document, source });
  };
  await page.evaluate(open, [folder, document, source]);
  const call = (...args) =>
    page.evaluate((args) => globalThis.client.call(...args).catch((error) => error.problems.map((problem) => problem.code)), args);
  return { page, call, reload: () => page.reload().then(() => page.evaluate(open, [folder, document])) };
}

test("a second tab can't save while the first is saving, nor over what that saved", async () => {
  const { page, worker } = await pageWithWorker(browser, server.origin);
  await worker.evaluate((files) => storage.fill("tabs", files), OLD);
  const second = await editorPage("tabs", "main.world");
  await second.call("edit", edit(rename("main.world", "Second")));
  assert.equal(await worker.evaluate((edits) => storage.save("tabs", edits, 8), EDIT), "stopped");
  assert.deepEqual(await second.call("save"), ["locked"]);
  await worker.evaluate(() => storage.goOn());
  assert.deepEqual(await second.call("save"), ["conflict", "conflict"]);
  assert.deepEqual(await worker.evaluate(() => storage.texts("tabs")), NEW);
  await Promise.all([page.close(), second.page.close()]);
});

test("what was saved loads with the same bytes after a reload, and after the browser has been restarted", async () => {
  const source = `\ufeff${document("world", 3, { name: "Höhe", entities: [{ id: "a", components: { script: { asset: "ü 10%#.lua" } } }] })}\r\n`;
  const bytes = Buffer.from(Array.from({ length: 300_001 }, (_, at) => at % 251));
  const editor = await editorPage("kept", "main.world", document("world", 3));
  await editor.call("edit", edit({ path: "main.world", source }, { path: "ü 10%#.lua", revision: 0, bytes: bytes.toString("base64") }));
  assert.deepEqual((await editor.call("save")).replaced.sort(), ["main.world", "ü 10%#.lua"]);
  const saved = (await editor.call("read", { path: "main.world" })).source;
  assert.match(saved, /Höhe/);
  await editor.reload();
  assert.equal((await editor.call("read", { path: "main.world" })).source, saved);

  await browser.close();
  browser = await launch({}, profile);
  const { worker } = await pageWithWorker(browser, server.origin);
  const exported = await worker.evaluate(async () => {
    const { files } = await scenekeep.exportFiles(await scenekeep.opfsHost("kept"), "main.world");
    return [files.get("main.world"), files.get("ü 10%#.lua")];
  });
  assert.deepEqual(exported.map((content) => Buffer.from(content)), [Buffer.from(source), bytes]);
});

test("browser storage on a page's own thread is refused, with the reason", async () => {
  const page = await browser.newPage();
  await page.goto(server.origin);
  await assert.rejects(page.evaluate(async () => (await import("/dist/index.js")).opfsHost()), /needs a dedicated worker/);
});
