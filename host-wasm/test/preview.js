// Driving the export preview, as its command serves it. With SCREENSHOTS set to a folder, pictures are kept there.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { isFirefox, launch } from "./browsers.js";
import { filesOf, scratch, startPreview } from "./fixtures.js";

/** The driver tries to add a style for each screenshot in Firefox, and the page's policy stops it. */
const DRIVERS_STYLE = /^The page’s settings blocked an inline style \(style-src-elem\)/;

const server = await startPreview();
export const { address } = server;
const downloadsPath = scratch();
export const browser = await launch({ reducedMotion: "reduce", downloadsPath });
browser.setDefaultTimeout(30_000);
after(() => browser.close().then(server.stop));

/**
 * A page that must log no error but the `expected`, and ask for nothing but the preview's own files. With a `folder`, the command
 * is given that. Drawing in software is slow, so the page has no WebGL unless it `draws`.
 */
export async function visit(t, { size: [width, height] = [900, 600], draws = false, folder, expected = /^$/ } = {}) {
  const own = folder && (await startPreview(folder));
  const start = own?.address ?? address;
  const page = await browser.newPage();
  const [errors, requests] = [[], []];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("request", (request) => requests.push(`${request.method()} ${request.url()}`));
  t.after(async () => {
    await page.close();
    own?.stop();
    assert.deepEqual(errors.filter((error) => !expected.test(error) && !DRIVERS_STYLE.test(error)), []);
    const isOwn = (request) => request.startsWith("GET blob:") || (request.startsWith(`GET ${start}`) && !request.includes("?"));
    assert.deepEqual(requests.filter((request) => !isOwn(request)), []);
  });
  if (!draws) await page.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null));
  await page.setViewportSize({ width, height });
  await page.goto(start);
  if (own) await settled(page);
  return Object.assign(page, { stopServer: own?.stop });
}

export const settled = (page) => page.waitForSelector('body[aria-busy="false"]');
export const texts = (page, selector) => page.locator(selector).allTextContents();
export const focused = (page) => page.evaluate(() => document.activeElement.id);
/** Hiding the caret takes a style that the page's policy forbids. */
const screenshot = (page, options) => page.screenshot({ caret: "initial", ...options });
export const keep = (page, name) => process.env.SCREENSHOTS && screenshot(page, { path: join(process.env.SCREENSHOTS, `${name}.png`) });

/** The figures under the view, each as its value and its remark. */
export function figures(page) {
  const read = (cells) => cells.map((cell) => [cell.firstChild.textContent, [...cell.lastChild.children].map((part) => part.textContent)]);
  return page.locator("#costs div").evaluateAll(read).then(Object.fromEntries);
}

export async function choose(page, group, value) {
  await page.click(`#${group} label:has([value="${value}"])`);
  await settled(page);
}

/** Runs in a page. It returns a PNG's pixels, scaled down to a grid. */
async function sampled([png, side]) {
  const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0))]));
  const context = new OffscreenCanvas(side, side).getContext("2d");
  context.drawImage(image, 0, 0, side, side);
  return [...context.getImageData(0, 0, side, side).data];
}

const SIDE = 65;

/** The middle of the 3D view, away from the controls, as a grid of RGBA. */
export async function picture(page) {
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
  const { x, y, width, height } = await page.locator("#view").boundingBox();
  const png = await screenshot(page, { clip: { x: x + 10, y: y + 70, width: width - 20, height: height - 130 } });
  return page.evaluate(sampled, [png.toString("base64"), SIDE]);
}

/** The share of two pictures' values that plainly differ. */
export const difference = (one, other) => one.filter((value, at) => Math.abs(value - other[at]) > 16).length / one.length;

/** The channel that stands out at the view's centre, or "grey". */
export async function colourAtCentre(page) {
  const centre = 4 * ((SIDE * SIDE) >> 1);
  const channels = (await picture(page)).slice(centre, centre + 3);
  const [first, second] = channels.toSorted((a, b) => b - a);
  return first - second > 60 ? ["red", "green", "blue"][channels.indexOf(first)] : "grey";
}

/** Firefox's notice of a download lacks what the driver needs, so its folder is watched. */
async function savedByFirefox() {
  for (let tries = 0; tries < 400; tries++) {
    const [name, ...others] = readdirSync(downloadsPath);
    if (name && !name.endsWith(".part") && others.length === 0 && statSync(join(downloadsPath, name), { throwIfNoEntry: false })?.size) {
      const path = join(scratch(), name);
      renameSync(join(downloadsPath, name), path);
      return { name, path };
    }
    await sleep(50);
  }
  assert.fail("nothing was downloaded");
}

/** Returns the file that `ask` downloads, by default with a click. */
export async function download(page, what, ask = (button) => button.click()) {
  const described = async (file) => ({ name: file.suggestedFilename(), path: await file.path() });
  const saved = isFirefox ? savedByFirefox() : page.waitForEvent("download").then(described);
  const [{ name, path }] = await Promise.all([saved, ask(page.locator(`[data-download="${what}"]`))]);
  await settled(page);
  return { name, path, content: readFileSync(path) };
}

/** Runs in a page. BiDi can't drag from outside, so this drops a copy of the files, behind the interface of a real drop. */
function dropCopies(files) {
  const top = new Map();
  for (const [path, base64] of files) {
    const steps = path.split("/");
    const folder = steps.slice(0, -1).reduce((above, step) => above.get(step) ?? above.set(step, new Map()).get(step), top);
    if (base64 !== null) folder.set(steps.at(-1), new File([Uint8Array.fromBase64(base64)], steps.at(-1)));
  }
  const entry = ([name, node]) => ({
    name,
    isDirectory: node instanceof Map,
    file: (done) => setTimeout(done, 0, node),
    createReader: (left = Array.from(node, entry)) => ({ readEntries: (done) => setTimeout(done, 0, left.splice(0, 100)) }),
  });
  const items = Array.from(top, (pair) => ({ webkitGetAsEntry: () => entry(pair) }));
  dispatchEvent(Object.assign(new Event("drop"), { dataTransfer: { types: ["Files"], items } }));
}

/** Drops files and folders, as the system's file manager would. */
export async function startDrop(page, ...paths) {
  if (isFirefox) {
    const inFolder = (path) => Array.from(filesOf(path), ([inner, bytes]) => [`${basename(path)}/${inner}`, bytes.toString("base64")]);
    const copies = (path) => (statSync(path).isFile() ? [[basename(path), readFileSync(path, "base64")]] : [[`${basename(path)}/`, null], ...inFolder(path)]);
    return page.evaluate(dropCopies, paths.flatMap(copies));
  }
  const browserSide = await browser.newCDPSession(page);
  const arrived = await page.evaluateHandle(() => [new Promise((resolve) => addEventListener("drop", () => resolve(), { once: true }))]);
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await browserSide.send("Input.dispatchDragEvent", { type, x: 200, y: 200, data: { items: [], files: paths, dragOperationsMask: 1 } });
  }
  await arrived.evaluate(([promise]) => promise);
}

export async function drop(page, ...paths) {
  await startDrop(page, ...paths);
  await settled(page);
}

/** Presses Tab until `selector` has the focus. */
export async function tabTo(page, selector, mostPresses = 20) {
  for (let presses = 0; !(await page.locator(selector).evaluateAll((all) => all.includes(document.activeElement))); presses++) {
    assert.ok(presses < mostPresses, `Tab does not reach ${selector}`);
    await page.keyboard.press("Tab");
  }
}
