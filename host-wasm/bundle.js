// Compiles the package into dist/, and the preview into dist/site/. The modules must be in pkg/ already.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";

import { buildSync } from "esbuild";

import { copyDecoders } from "./bundle-decoders.js";

const bundled = { absWorkingDir: import.meta.dirname, bundle: true, format: "esm", target: "es2022" };

process.chdir(import.meta.dirname);
rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });
// In few files, since Node takes a millisecond or two to load each, and a browser a request.
buildSync({
  ...bundled,
  entryPoints: [
    ...["index", "internal", "hosts/node", "preview", "three/index"].map((name) => ({ in: `lib/${name}.ts`, out: name })),
    { in: "lib/stored-worker.ts", out: "scenekeep/stored-worker" },
  ],
  outdir: "dist",
  splitting: true,
  external: ["node:*", "three"],
});
// lib/module.ts says why they go here.
for (const name of ["scenekeep", "full"]) cpSync(`pkg/${name}_bg.wasm`, `dist/scenekeep/${name}.wasm`);
chmodSync("dist/preview.js", 0o755);
for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) cpSync(`../${name}`, `dist/${name}`);

buildSync({ ...bundled, entryPoints: ["page/main.ts", "page/worker.ts", "page/style.css"], outdir: "dist/site", minify: true });
for (const name of ["index.html", "icon.svg"]) cpSync(`page/${name}`, `dist/site/${name}`);
cpSync("pkg/full_bg.wasm", "dist/site/full.wasm");
cpSync("node_modules/three/LICENSE", "dist/site/LICENSE-three.txt");
copyDecoders("dist/site/decoders");

const sample = "dist/site/sample";
cpSync("../testdata/courtyard", sample, { recursive: true, filter: (path) => !/\.(scenekeep|bak)$/.test(path) });
const listing = readdirSync(sample, { recursive: true })
  .sort()
  .map((path) => [path, statSync(`${sample}/${path}`)])
  .filter(([, found]) => found.isFile())
  .map(([path, { size }]) => ({ path: path.replaceAll("\\", "/"), size }));
writeFileSync(`${sample}.json`, JSON.stringify(listing));
