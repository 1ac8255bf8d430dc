// The Node host lets nobody read a copy who can't read the original. It needs Linux, and Python to set ACLs.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { nodeHost } from "scenekeep/node";

import { scratch } from "./fixtures.js";

const fs = process.getBuiltinModule("node:fs/promises");
const host = nodeHost();
const mode = (path) => statSync(path).mode & 0o7777;
const python = (script, ...words) => execFileSync("python3", ["-c", `import os, sys; ${script}`, ...words], { encoding: "utf8" });
const aclOf = (path) => python("print([os.getxattr(sys.argv[1], name) for name in os.listxattr(sys.argv[1]) if 'acl' in name])", path);

/** user::rw- user:1234:r-- group::--- mask::r-- other::--- */
const ACL = "02000000 01000600ffffffff 02000400d2040000 04000000ffffffff 10000400ffffffff 20000000ffffffff";
const setAcl = (path, kind) => python(`os.setxattr(sys.argv[1], 'system.posix_acl_${kind}', bytes.fromhex('${ACL}'))`, path);

function original(permissions) {
  const folder = scratch();
  writeFileSync(join(folder, "a"), "secret");
  chmodSync(join(folder, "a"), permissions);
  return { folder, from: join(folder, "a"), to: join(folder, "b") };
}

test("a copy is private until it has the original's permissions, and only then gets content", async (t) => {
  const { from, to } = original(0o750);
  const open = t.mock.method(fs, "open");
  async function* content() {
    assert.equal(mode(to), 0o750);
    yield Buffer.from("new");
  }
  await host.write(to, content(), from);
  assert.deepEqual([open.mock.calls[0].arguments[2], statSync(to).size], [0o600, 3]);
});

test("an ACL is kept, and one that the folder hands down is not gained", async () => {
  const kept = original(0o600);
  setAcl(kept.from, "access");
  await host.write(kept.to, [], kept.from);
  assert.deepEqual([aclOf(kept.to), mode(kept.to)], [aclOf(kept.from), 0o640]);
  assert.notEqual(aclOf(kept.to), "[]\n");

  const plain = original(0o640);
  setAcl(plain.folder, "default");
  await host.write(plain.to, [], plain.from);
  assert.deepEqual([aclOf(plain.to), mode(plain.to)], ["[]\n", 0o640]);
});

test("a file follows a folder, and is narrowed by one", async () => {
  const { folder, from } = original(0o600);
  const inner = join(folder, "inner");
  mkdirSync(inner);
  chmodSync(folder, 0o2775);
  await host.setAccess(from, { like: folder });
  await host.setAccess(inner, { like: folder });
  assert.deepEqual([mode(from), mode(inner), await host.inspectAccess(inner)], [0o664, 0o2775, await host.inspectAccess(folder)]);
  for (const [guard, narrowed] of [[0o750, 0o660], [0o700, 0o600]]) {
    chmodSync(inner, guard);
    await host.setAccess(from, { within: [folder, inner] });
    assert.deepEqual([mode(from), (await host.inspectAccess(inner)).public], [narrowed, false]);
  }
  await host.setAccess(from, { executable: true });
  assert.deepEqual([mode(from), (await host.inspectAccess(from)).executable], [0o700, true]);
});
