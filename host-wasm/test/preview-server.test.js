// What `scenekeep-preview DIR` serves, and to whom.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import test from "node:test";

import { startPreview } from "./fixtures.js";
import { folderOf } from "./models.js";

async function served(t, files) {
  const top = folderOf({ "secret.txt": "secret", ...Object.fromEntries(Object.entries(files).map(([path, content]) => [`game/${path}`, content])) });
  const { address, stop } = await startPreview(join(top, "game"));
  t.after(stop);
  // `fetch` would tidy the path, and set `Host` itself.
  const open = async (path, options) => (await once(request(address, { path, ...options }).end(), "response"))[0];
  const get = (path, options) => open(path, options).then(async (response) => [response.statusCode, await text(response)]);
  const list = async () => JSON.parse((await get("/project.json"))[1]);
  return { top, game: join(top, "game"), address, open, get, list };
}

test("only the project's own files are served: no hidden one, and no link that leads out", async (t) => {
  const { top, game, get, open, list } = await served(t, { "a b#%.html": "<b>", ".env": "secret", ".git/config": "secret", "raw/.gdignore": "secret" });
  const links = { inside: "a b#%.html", out: "../secret.txt", hidden: ".env", above: top };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(game, name));
  const { files, withheld, ignoredByGodot } = await list();
  assert.deepEqual([files, withheld].map((entries) => entries.map((entry) => entry.path)), [["a b#%.html", "inside"], ["above", "hidden", "out"]]);
  assert.deepEqual(ignoredByGodot, ["raw/"]);
  assert.deepEqual(await get("/project/inside", { headers: { Range: "bytes=1-1" } }), [206, "b"]);
  assert.equal((await open("/project/a%20b%23%25.html")).resume().headers["content-type"], "application/octet-stream");
  for (const path of [".env", "%2eenv", ".git/config", "raw/.gdignore", "out", "hidden", "above/secret.txt", "../secret.txt", "..%2fsecret.txt", "%", "raw"]) {
    assert.equal((await get(`/project/${path}`))[0], 404, path);
  }
  assert.deepEqual([(await get("/preview.js"))[0], (await get("/project/inside", { method: "PUT" }))[0]], [404, 405]);
});

test("a file is never served in place of the one that was listed", async (t) => {
  const { game, get, list } = await served(t, { "a.txt": "old", "b.txt": "b" });
  const [{ stamp }] = (await list()).files;
  writeFileSync(join(game, "a.txt"), "newer");
  await list();
  assert.equal((await get("/project/a.txt", { headers: { "If-Match": `"${stamp}"` } }))[0], 412);
  rmSync(join(game, "b.txt"));
  symlinkSync("../secret.txt", join(game, "b.txt"));
  assert.ok([404, 412].includes((await get("/project/b.txt"))[0]));
});

test("another host, origin or site is refused", async (t) => {
  const { address, get } = await served(t, { "a.txt": "a" });
  const { port, origin } = new URL(address);
  const status = async (path, headers) => (await get(path, { headers }))[0];
  const foreign = [{ Host: `example.test:${port}` }, { Host: "127.0.0.1" }, { Origin: "http://example.test" }, { Origin: "null" }, { "Sec-Fetch-Site": "same-site" }];
  for (const path of ["/", "/project.json", "/project/a.txt", "/changes"]) {
    for (const headers of foreign) assert.equal(await status(path, headers), 403, `${path} ${JSON.stringify(headers)}`);
  }
  for (const headers of [{ Host: `localhost:${port}` }, { Origin: origin }]) assert.equal(await status("/project/a.txt", headers), 200);
  const link = { "Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document" };
  assert.deepEqual([await status("/", link), await status("/project/a.txt", link)], [200, 403]);
});

test("atomic saves, bursts, and new or replaced folders are announced", { timeout: 20_000 }, async (t) => {
  const { game, open } = await served(t, { "levels/a.txt": "a" });
  const events = await open("/changes");
  t.after(() => events.destroy());
  await once(events, "data");
  const save = (path) => (writeFileSync(join(game, ".saving"), String(performance.now())), renameSync(join(game, ".saving"), join(game, path)));
  const changes = [
    () => save("levels/a.txt"),
    () => Array.from({ length: 50 }, () => save("levels/a.txt")),
    () => (mkdirSync(join(game, "new/deep"), { recursive: true }), save("new/deep/b.txt")),
    () => writeFileSync(join(game, "new/deep/b.txt"), "in place"),
    () => (rmSync(game, { recursive: true }), mkdirSync(join(game, "levels"), { recursive: true })),
    () => save("levels/a.txt"),
  ];
  for (const makeChange of changes) {
    makeChange();
    assert.match(String(await once(events, "data")), /^data: changed/);
  }
});

test("what is no folder is refused, with the way out", () => {
  const run = (path) => spawnSync(process.execPath, [join(import.meta.dirname, "../dist/preview.js"), path], { encoding: "utf8" });
  const [file, absent] = [run(import.meta.filename), run("absent")];
  assert.deepEqual([file.status, absent.status], [1, 1]);
  assert.match(file.stderr + absent.stderr, /is not a folder\nHint: [^]*`absent` does not exist/);
});
