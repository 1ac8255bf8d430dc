// The Node host, told that it runs on Windows and given Windows' errors.
import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { scratch } from "./fixtures.js";

const fs = process.getBuiltinModule("node:fs/promises");
Object.defineProperty(process, "platform", { value: "win32" });
const { nodeHost } = await import("scenekeep/node");

/** Has a function of `fs` fail so many times, and then work. */
function failing(t, name, code, times) {
  return t.mock.method(fs, name, () => Promise.reject(Object.assign(new Error(code), { code })), { times });
}

test("a file that a virus scanner holds is waited for", async (t) => {
  const [folder, host] = [scratch(), nodeHost()];
  writeFileSync(join(folder, "a"), "");
  for (const name of ["open", "rename", "unlink"]) failing(t, name, "EPERM", 3);
  await host.syncFile(join(folder, "a"));
  await host.rename(join(folder, "a"), join(folder, "b"), true);
  assert.deepEqual(readdirSync(folder), ["b"]);
  await host.remove(join(folder, "b"));
  assert.deepEqual(readdirSync(folder), []);
});

test("a lasting denial is reported as one, and a full disk at once", async (t) => {
  failing(t, "rename", "EPERM", Infinity);
  await assert.rejects(nodeHost().rename("a", "b", true), { kind: "denied" });
  failing(t, "unlink", "ENOSPC", 1);
  await assert.rejects(nodeHost().remove("a"), { kind: "noSpace" });
});
