// SCENEKEEP is the native program to compare with, and SCENEKEEP_CORPUS holds the town.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { fileURLToPath } from "node:url";

import { check, collect, initSync } from "../pkg/scenekeep.js";

initSync({ module: readFileSync(new URL("../pkg/scenekeep_bg.wasm", import.meta.url)) });

const courtyard = fileURLToPath(new URL("../../testdata/courtyard", import.meta.url));
const town = join(process.env.SCENEKEEP_CORPUS, "town");

function filesOf(folder) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
  return new Map(paths.map((path) => [path, readFileSync(join(folder, path))]));
}

function native(...words) {
  return JSON.parse(spawnSync(process.env.SCENEKEEP, [...words, "--json"], { encoding: "utf8" }).stdout);
}

for (const [name, folder] of Object.entries({ courtyard, town })) {
  test(`the ${name} gives the native program's manifest and report`, () => {
    const collected = collect(filesOf(folder), "export.json");
    assert.ok(collected.manifest.files.length > 40);
    assert.deepEqual(collected, native("collect", join(folder, "export.json")));
    assert.deepEqual(check(filesOf(folder), ""), native("check", folder));
  });
}

test("wrong case is an error with its place and the right spelling", () => {
  const files = filesOf(courtyard);
  files.set("sounds/Bell.wav", files.get("sounds/bell.wav"));
  files.delete("sounds/bell.wav");
  const { ok, problems, manifest } = collect(files, "");
  assert.deepEqual([ok, manifest], [false, undefined]);
  const [{ code, path, pointer, line, hint }] = problems;
  assert.deepEqual([code, path, pointer, hint], ["case-mismatch", "sounds/bell.sound", "/clips/0", "Write `Bell.wav`."]);
  assert.ok(line > 1);
});

test("anything but a map of bytes is a TypeError", () => {
  assert.throws(() => check(new Map([["a.world", "text"]]), "a.world"), TypeError);
  assert.throws(() => check({}, "a.world"), TypeError);
});
