// Compiles the package into dist/, and the preview into dist/site/. The modules must be in pkg/ already.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";

import { buildSync } from "esbuild";

process.chdir(import.meta.dirname);
rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });
chmodSync("dist/preview.js", 0o755);
for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) cpSync(`../${name}`, `dist/${name}`);

buildSync({
  absWorkingDir: import.meta.dirname,
  entryPoints: ["page/main.ts", "page/worker.ts", "page/style.css"],
  outdir: "dist/site",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
});
for (const name of ["index.html", "icon.svg"]) cpSync(`page/${name}`, `dist/site/${name}`);
for (const name of ["scenekeep", "full"]) cpSync(`pkg/${name}_bg.wasm`, `dist/site/${name}.wasm`);
cpSync("node_modules/three/LICENSE", "dist/site/LICENSE-three.txt");

const sample = "dist/site/sample";
cpSync("../testdata/courtyard", sample, { recursive: true, filter: (path) => !/\.(scenekeep|bak)$/.test(path) });
const listing = readdirSync(sample, { recursive: true })
  .sort()
  .map((path) => [path, statSync(`${sample}/${path}`)])
  .filter(([, found]) => found.isFile())
  .map(([path, { size }]) => ({ path: path.replaceAll("\\", "/"), size }));
writeFileSync(`${sample}.json`, JSON.stringify(listing));
