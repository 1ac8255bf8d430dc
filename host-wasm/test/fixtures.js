// What the tests share. SCENEKEEP is the native program to compare with, and SCENEKEEP_CORPUS holds the town.
import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const testdata = join(import.meta.dirname, "../../testdata");
export const courtyard = join(testdata, "courtyard");
export const town = join(process.env.SCENEKEEP_CORPUS ?? "", "town");

const top = mkdtempSync(join(tmpdir(), "scenekeep-"));
process.on("exit", () => rmSync(top, { recursive: true, force: true }));

/** A new folder, with a copy of `project` if there is one. */
export function scratch(project) {
  const folder = mkdtempSync(join(top, "case-"));
  if (project) cpSync(project, folder, { recursive: true });
  return folder;
}

export function filesOf(folder) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
  return new Map(paths.sort().map((path) => [path, readFileSync(join(folder, path))]));
}

export const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
export const hashes = (files) => Object.fromEntries(Array.from(files, ([path, bytes]) => [path, sha256(bytes)]));

/** What the native program prints with `--json`. */
export function native(...words) {
  return JSON.parse(spawnSync(process.env.SCENEKEEP, [...words, "--json"], { encoding: "utf8" }).stdout);
}

/** The hashes of what the native program makes of a project, as `products` gives them. */
export function nativeProducts(project) {
  const out = scratch();
  native("convert", join(project, "levels/main.world"), join(out, "glb"), "--to", "glb");
  native("export", project, join(out, "export"));
  native("export", project, join(out, "export.zip"));
  native("pack", project, join(out, "package"));
  const names = { glb: "glb", manifest: "export/scenekeep-manifest.json", zip: "export.zip", package: "package" };
  return hashes(Object.entries(names).map(([key, name]) => [key, readFileSync(join(out, name))]));
}

/** Replaces text in a file. */
export function change(folder, path, from, to) {
  writeFileSync(join(folder, path), readFileSync(join(folder, path), "utf8").replaceAll(from, to));
}

/** Runs `scenekeep-preview` on a free port. */
export async function startPreview(...words) {
  const command = spawn(process.execPath, [join(import.meta.dirname, "../dist/preview.js"), "--port", "0", ...words]);
  const stop = () => void command.kill();
  process.on("exit", stop);
  const [address] = /http:\/\/127\.0\.0\.1:\d+\//.exec(await once(command.stdout, "data"));
  return { address, stop };
}
