// The client of the live protocol, on Node's file system.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { chmodSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import test from "node:test";

import { Client, Session } from "scenekeep";
import { nodeHost } from "scenekeep/node";

import { courtyard, scratch } from "./fixtures.js";
import { edit, rename } from "./shared.js";

const next = (client, method, is = () => true) => new Promise((done) => client.on(method, (params) => is(params) && done(params)));

async function editing(t, { validator, ...options } = {}) {
  const project = scratch(courtyard);
  const session = await Session.start(nodeHost(project, { patience: 0 }), options);
  t.after(() => session.close({ discard: true }));
  const client = await Client.connect(session, { name: "Test" });
  await client.claim(validator);
  await client.call("open", { document: "levels/main.world" });
  return { project, session, client, world: join(project, "levels/main.world") };
}

test("an edit is autosaved with its layout, its mode and a backup, and another client hears of it", async (t) => {
  const { session, client, world } = await editing(t);
  const [before, other] = [readFileSync(world, "utf8"), await Client.connect(session)];
  chmodSync(world, 0o640);
  assert.deepEqual([other.greeting.project.name, other.greeting.holder.name], ["Courtyard", "Test"]);
  await assert.rejects(other.claim(), { rpcCode: -32003 });
  await assert.rejects(client.call("undo", { expectedRevision: 9 }), { rpcCode: -32004 });
  const [changed, saved] = [next(other, "changed"), next(client, "status", (params) => params.status === "saved")];
  await client.call("edit", edit(rename("main.world", "Renamed")));
  assert.deepEqual((await changed).files[0].patch, rename("", "Renamed").patch);
  await saved;
  assert.equal(readFileSync(world, "utf8"), before.replace(/"name": "[^"]*"/, '"name": "Renamed"'));
  assert.deepEqual([readFileSync(`${world}.bak`, "utf8"), statSync(world).mode & 0o777], [before, 0o640]);
});

test("a 64-bit number passes both ways exactly, and text that looks like one stays text", async (t) => {
  const { client, world } = await editing(t);
  const place = { path: "levels/main.world", entity: "fountain", pointer: "/components/landmark" };
  const { value } = await client.call("read", place);
  assert.equal(value.surveyId, 9182379272246532361n);
  const changed = { surveyId: value.surveyId + 2n, title: '\\":12345678901234567890,', list: [-(2n ** 63n), 2 ** 53 - 1] };
  await client.call("edit", edit({ path: "main.world", entity: "fountain", patch: [{ op: "add", path: place.pointer, value: changed }] }));
  assert.deepEqual((await client.call("read", place)).value, changed);
  await client.close();
  assert.match(readFileSync(world, "utf8"), /"surveyId": ?9182379272246532363,/);
  await assert.rejects(client.call("status"), /closed/);
});

test("a validator's error, or its throwing, is a veto, and closing then refuses to lose the edit", async (t) => {
  const verdicts = [() => [{ message: "not today" }], () => Promise.reject(new Error("broken"))];
  const { session, client, world } = await editing(t, { autosave: false, validator: () => verdicts.shift()() });
  await client.call("edit", edit(rename("main.world", "Vetoed")));
  await assert.rejects(client.call("save"), /not today/);
  await assert.rejects(client.call("save"), /broken/);
  await assert.rejects(session.close(), /levels\/main.world: it is not saved/);
  const again = await Client.connect(session);
  await again.claim();
  assert.deepEqual((await again.call("save")).replaced, ["levels/main.world"]);
  assert.match(readFileSync(world, "utf8"), /Vetoed/);
});

test("an outside change is taken in once the session is told", async (t) => {
  const { session, client, world } = await editing(t);
  writeFileSync(world, readFileSync(world, "utf8").replace('"Camera"', '"Lens"'));
  session.changed(["levels/main.world"]);
  assert.equal((await next(client, "changed")).cause, "outside");
});

test("the client also speaks to `scenekeep serve`, whose lock keeps Node's save out", async (t) => {
  const { client, project, world } = await editing(t, { autosave: false });
  await client.call("edit", edit(rename("main.world", "First")));
  await client.call("save");
  const child = spawn(process.env.SCENEKEEP, ["serve", world], { stdio: ["pipe", "pipe", "inherit"] });
  const piped = await Client.connect({
    connect(receiver) {
      createInterface({ input: child.stdout }).on("line", (line) => receiver.message(line, [])).on("close", () => receiver.end([]));
      return { send: (text) => child.stdin.write(`${text}\n`), close: () => child.stdin.end() };
    },
  });
  t.after(() => piped.close());

  const free = await nodeHost().lock(join(project, ".scenekeep/lock"), true);
  const converting = piped.call("convert", { to: "glb" });
  assert.equal(await Promise.race([converting, new Promise((done) => setTimeout(done, 1500, "waiting"))]), "waiting");
  await client.call("edit", edit(rename("main.world", "Second")));
  await assert.rejects(client.call("save"), ({ problems }) => problems[0].code === "locked");
  await free();
  assert.equal(Buffer.from((await converting).files[0].content).toString("latin1", 0, 4), "glTF");
});

test("closing saves with the validator's consent, and refuses to leave a failed save or a draft", async (t) => {
  const { session, client, world } = await editing(t, { validator: () => [] });
  const before = readFileSync(world, "utf8");
  await client.call("edit", edit(rename("main.world", "Last")));
  writeFileSync(world, "{broken");
  await assert.rejects(client.close(), ({ problems }) => problems[0].code === "conflict");
  writeFileSync(world, before);
  const { draft } = await client.call("draft.open", { document: "materials/stone.material" });
  await client.call("draft.edit", { draft, ...edit(rename("../materials/stone.material", "Draft")) });
  await assert.rejects(client.close(), /stone.material: it is not saved/);
  assert.match(readFileSync(world, "utf8"), /Last/);
  await client.close({ force: true });
  await assert.rejects(session.close(), /stone.material: it is not saved/);
});

test("a value that JSON or the core can't hold fails its call", async (t) => {
  const { client } = await editing(t);
  const set = (value) => client.call("edit", edit({ path: "main.world", patch: [{ op: "add", path: "/extras", value }] }));
  await assert.rejects(set({ far: Infinity }), /`far` is Infinity/);
  await assert.rejects(set(JSON.parse("[".repeat(200) + "]".repeat(200))), { rpcCode: -32700 });
});

test("a package comes back as content", async (t) => {
  const { project, client, world } = await editing(t);
  writeFileSync(join(project, "a.skpack"), (await client.call("pack")).file.content);
  const { file } = await client.call("cat", { source: "a.skpack", path: "levels/main.world" });
  assert.deepEqual(Buffer.from(file.content), readFileSync(world));
});
