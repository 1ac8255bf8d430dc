// under-vite.js GAME PICTURES: serves the pages of GAME with its own Vite, in development and as a build, and looks at them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { launch } from "./chromium.js";

const [root, pictures] = process.argv.slice(2);
const vite = await import(pathToFileURL(join(root, "node_modules/vite/dist/node/index.js")));
const settings = { root, logLevel: "error", server: { host: "127.0.0.1" }, preview: { host: "127.0.0.1" } };
const browser = await launch({ viewport: { width: 960, height: 540 } });

async function open(address, title) {
  const page = await browser.newPage();
  const failed = new Promise((_, reject) => page.on("pageerror", reject));
  await page.goto(address);
  await Promise.race([failed, page.waitForFunction((wanted) => document.title === wanted, title, { timeout: 60_000, polling: 100 })]);
  return page;
}

/** The share of the picture that is red, as only the patched path is. */
async function redShare() {
  await new Promise((drawn) => requestAnimationFrame(drawn));
  const copy = new OffscreenCanvas(160, 90).getContext("2d");
  copy.drawImage(document.querySelector("canvas"), 0, 0, 160, 90);
  const { data } = copy.getImageData(0, 0, 160, 90);
  return data.filter((red, at) => at % 4 === 0 && red > 120 && red > 2.5 * data[at + 1]).length / (160 * 90);
}

async function seeGame(server, mode) {
  const page = await open(server.resolvedUrls.local[0], "The patched fountain");
  await page.waitForSelector("canvas");
  const share = await page.evaluate(redShare);
  await page.screenshot({ path: join(pictures, `three-${mode}.png`) });
  await page.close();
  assert.ok(share > 0.005 && share < 0.2, `${share} of the picture is red`);
}

const seeTools = async (server) => (await open(`${server.resolvedUrls.local[0]}tools.html`, "Checked: true")).close();

const development = await (await vite.createServer(settings)).listen();
await seeGame(development, "development");
await seeTools(development);
await development.close();

for (const [input, see] of [["index.html", seeGame], ["tools.html", seeTools]]) {
  // In a process of its own, since a development server leaves its mode behind.
  const build = `import { build } from "vite"; await build({ logLevel: "error", build: { rollupOptions: { input: "${input}" } } });`;
  execFileSync(process.execPath, ["--input-type=module", "--eval", build], { cwd: root, env: { ...process.env, NODE_ENV: "production" }, stdio: "inherit" });
  const hasTools = readdirSync(join(root, "dist/assets")).some((name) => name.startsWith("full"));
  assert.equal(hasTools, see === seeTools, `the module with the tools, in the build of ${input}`);
  const built = await vite.preview(settings);
  await see(built, "build");
  await built.close();
}
await browser.close();
console.log(`Under Vite ${vite.version}, the courtyard is drawn and the tools run, in development and in a build.`);
