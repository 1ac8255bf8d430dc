// The export preview, as its command serves it. With SCREENSHOTS set to a folder, pictures are kept there.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test, { after } from "node:test";

import { launch } from "./chromium.js";
import { courtyard, filesOf, hashes, native, nativeProducts, scratch, sha256, town } from "./fixtures.js";
import { serve } from "./server.js";

const command = spawn(process.execPath, [join(import.meta.dirname, "../dist/preview.js"), "--port", "0"]);
const [address] = /http:\/\/127\.0\.0\.1:\d+\//.exec(await once(command.stdout, "data"));
const browser = await launch({ reducedMotion: "reduce" });
browser.setDefaultTimeout(120_000);
after(() => browser.close().then(() => command.kill()));

/** A page that must log no error, and ask for nothing but the preview's own files. */
async function visit(t, [width, height] = [900, 600], expected = /^$/) {
  const page = await browser.newPage();
  const [errors, requests] = [[], []];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("request", (request) => requests.push(`${request.method()} ${request.url()}`));
  t.after(async () => {
    await page.close();
    assert.deepEqual(errors.filter((error) => !expected.test(error)), []);
    const isOwn = (request) => request.startsWith("GET blob:") || (request.startsWith(`GET ${address}`) && !request.includes("?"));
    assert.deepEqual(requests.filter((request) => !isOwn(request)), []);
  });
  await page.setViewportSize({ width, height });
  await page.goto(address);
  return page;
}

const settled = (page) => page.waitForSelector('body[aria-busy="false"]');
const texts = (page, selector) => page.locator(selector).allTextContents();
const keep = (page, name) => process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });

/** The middle of the 3D view, away from the controls. */
async function picture(page) {
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
  const { x, y, width, height } = await page.locator("#view").boundingBox();
  return page.screenshot({ clip: { x: x + 10, y: y + 110, width: width - 20, height: height - 180 } });
}

async function download(page, what) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.click(`[data-download="${what}"]`)]);
  return { name: file.suggestedFilename(), path: await file.path() };
}

/** Drops real files, as the system's file manager would. */
async function drop(page, ...files) {
  const browserSide = await browser.newCDPSession(page);
  await page.evaluate(() => (document.body.ariaBusy = "true"));
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await browserSide.send("Input.dispatchDragEvent", { type, x: 200, y: 200, data: { items: [], files, dragOperationsMask: 1 } });
  }
  await settled(page);
}

test("the sample shows its scene, its files and their reasons, and what OBJ loses", async (t) => {
  const page = await visit(t, [1360, 800]);
  await keep(page, "welcome");
  await page.click("text=Open the sample");
  await settled(page);
  const { files } = native("collect", courtyard).manifest;
  assert.deepEqual((await texts(page, "summary .path")).sort(), files.map((file) => file.path).sort());
  assert.deepEqual(await texts(page, "#name, #verdict"), ["Courtyard", "Ready to ship"]);
  const bell = page.locator("details", { has: page.locator('.path[title="sounds/bell.wav"]') });
  await bell.locator("summary").click();
  await bell.locator("li").first().waitFor();
  assert.deepEqual(await bell.locator("li, .size").allTextContents(), ["12.5 KiB", "levels/main.world", "sounds/bell.sound", "sounds/bell.wav"]);
  const counts = await page.textContent("#counts");
  assert.match(counts, / 7 lights · 3 animations$/, "hidden entities are not drawn");
  const lit = await picture(page);
  assert.ok(lit.length > 100_000, "a blank view would be a small PNG");
  await keep(page, "preview");
  await page.click("#lights");
  assert.notDeepEqual(await picture(page), lit);
  await page.click("#lights");

  await page.click("#format >> text=OBJ");
  await settled(page);
  assert.match(await page.innerText("#losses"), /OBJ has no lights/);
  assert.match(await page.textContent("#counts"), new RegExp(`^OBJ .* ${/\S+ triangles/.exec(counts)} · 0 lights · 0 animations$`));
  await keep(page, "obj");
});

test("each download is what the native program makes", async (t) => {
  const page = await visit(t);
  await drop(page, courtyard);
  const expected = nativeProducts(courtyard);
  for (const [what, name] of Object.entries({ glb: "main.glb", zip: "Courtyard.zip", package: "Courtyard.skpack" })) {
    const file = await download(page, what);
    assert.deepEqual([file.name, sha256(readFileSync(file.path))], [name, expected[what]]);
  }
  for (const format of ["gltf", "obj"]) {
    const [ours, theirs] = [scratch(), scratch()];
    execFileSync("unzip", ["-q", (await download(page, format)).path, "-x", "scenekeep-manifest.json", "-d", ours]);
    native("convert", join(courtyard, "levels/main.world"), join(theirs, `main.${format}`));
    assert.deepEqual(hashes(filesOf(ours)), hashes(filesOf(theirs)));
  }
});

test("it works in a narrow window, from the keyboard alone", async (t) => {
  const page = await visit(t, [360, 740]);
  const tabTo = async (selector) => {
    for (let presses = 0; !(await page.locator(`${selector}:focus`).count()); presses++) {
      assert.ok(presses < 90, `Tab never reaches ${selector}`);
      await page.keyboard.press("Tab");
    }
  };
  await tabTo("#welcome .primary");
  await page.keyboard.press("Enter");
  await settled(page);
  await keep(page, "narrow");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  await page.keyboard.press("Shift+Tab");
  const start = await picture(page);
  for (const key of ["ArrowLeft", "+", "Shift+ArrowUp"]) {
    await page.keyboard.press(key);
    assert.notDeepEqual(await picture(page), start, key);
    await page.keyboard.press("Home");
    assert.deepEqual(await picture(page), start, `Home after ${key}`);
  }
  await page.keyboard.press("Space");
  await page.waitForTimeout(400);
  await picture(page);
  await page.keyboard.press("Space");
  assert.notDeepEqual(await picture(page), start, "the animation plays");

  await tabTo("#format input");
  await page.keyboard.press("ArrowLeft");
  await settled(page);
  await tabTo("#tab-losses");
  assert.match(await page.innerText("#losses"), /OBJ has no cameras/);
  await page.keyboard.press("ArrowRight");
  await tabTo("#filter");
  await page.keyboard.type("game.lua");
  await tabTo("summary");
  await page.keyboard.press("Enter");
  assert.match(await page.innerText(".why"), /lists it|starts from it/);
  await tabTo('[data-download="glb"]');
  const [file] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("Enter")]);
  assert.equal(file.suggestedFilename(), "main.glb");
});

test("names from files stay text, and problems come with their hints", async (t) => {
  const page = await visit(t, [1100, 700]);
  const [markup, folder] = ["<img src=x onerror=alert(1)>", scratch(courtyard)];
  const change = (path, from, to) => writeFileSync(join(folder, path), readFileSync(join(folder, path), "utf8").replaceAll(from, to));
  change("scenekeep.json", "Courtyard", markup);
  change("levels/main.world", '"swing"', JSON.stringify(markup));
  writeFileSync(join(folder, "scripts/&lt;b&gt; \u202eaul.lua"), "");
  await drop(page, folder);
  assert.equal(await page.textContent("#name"), markup);
  assert.ok((await texts(page, "#clip option")).some((text) => text.includes(markup)));
  assert.ok((await texts(page, ".path")).includes("scripts/&lt;b&gt; \\u{202e}aul.lua"));

  change("sounds/bell.sound", "bell.wav", "Bell.wav");
  writeFileSync(join(folder, `scripts/${markup}.lua`), "");
  writeFileSync(join(folder, `levels/${markup}.world`), "{");
  rmSync(join(folder, "models/tower.glb"));
  await drop(page, folder);
  const problems = await page.innerText("#problems");
  for (const text of [`scripts/${markup}.lua`, "sounds/bell.sound:", "Write bell.wav."]) assert.ok(problems.includes(text), text);
  assert.ok((await texts(page, "#scene option")).includes(`levels/${markup}.world`));
  assert.equal(await page.locator('img[src="x"], [data-download]:enabled').count(), 0);
  await keep(page, "problems");
});

test("a lone model opens, what is no project is refused, and the town's progress is shown", async (t) => {
  const page = await visit(t, [1100, 700]);
  const empty = join(scratch(), "empty");
  mkdirSync(empty);
  await drop(page, empty);
  assert.match(await page.innerText("#refusal"), /no project, world, prefab or model/);
  await page.setInputFiles("#files", ["arcade.gltf", "arcade.bin"].map((name) => join(courtyard, "models", name)));
  await settled(page);
  assert.match(await page.innerText("#problems"), /cut%20stone\.png is outside/);
  await drop(page, join(town, "models/characters/Knight.glb"));
  assert.deepEqual(await texts(page, ".path"), ["Knight.glb"]);
  await keep(page, "model");

  await page.evaluate(() => {
    globalThis.said = [];
    new MutationObserver(([{ target }]) => globalThis.said.push(target.textContent)).observe(document.querySelector("#doing"), { childList: true });
  });
  await page.setInputFiles("#folder", town);
  await page.waitForSelector('#name:text("Town")');
  await settled(page);
  assert.match((await page.evaluate(() => globalThis.said)).join(), /Checking · reading \d+ files/);
  assert.equal(sha256(readFileSync((await download(page, "glb")).path)), nativeProducts(town).glb);
  await keep(page, "town");
});

test("Escape cancels the work, and “Go on” finishes it", async (t) => {
  const page = await visit(t, [500, 500]);
  await page.evaluate(() => {
    const doing = document.querySelector("#doing");
    const escape = () => /reading/.test(doing.textContent) && (observer.disconnect(), dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" })));
    const observer = new MutationObserver(escape);
    observer.observe(doing, { childList: true });
  });
  await drop(page, courtyard);
  assert.match(await page.innerText("#problems"), /cancelled/);
  await page.click("#again");
  await settled(page);
  assert.deepEqual(await texts(page, "#verdict"), ["Ready to ship"]);
  await drop(page, join(courtyard, "textures/moss.png"));
  assert.match(await page.innerText("#problems"), /moss\.png/);
  assert.deepEqual(await texts(page, "#verdict"), ["Ready to ship"]);
});

test("the policy stops the page and its worker from reaching another server, or writing markup", async (t) => {
  const other = await serve();
  t.after(other.close);
  const page = await browser.newPage();
  const [worker] = await Promise.all([page.waitForEvent("worker"), page.goto(address)]);
  const reach = (url) => fetch(url, { mode: "no-cors" }).then(() => "reached", () => "stopped");
  assert.deepEqual([await page.evaluate(reach, other.origin), await worker.evaluate(reach, other.origin)], ["stopped", "stopped"]);
  await page.evaluate((src) => new Promise((onerror) => Object.assign(new Image(), { onerror, src })), other.origin);
  await assert.rejects(page.evaluate(() => (document.body.innerHTML = "<b>")), /TrustedHTML/);
  assert.equal(other.sent, 0);
  assert.deepEqual([(await fetch(address, { method: "POST" })).status, (await fetch(`${address}preview.js`)).status], [405, 404]);
});
