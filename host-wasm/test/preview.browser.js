// What the export preview shows, and what it gives to download.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { isFirefox } from "./browsers.js";
import { change, courtyard, filesOf, hashes, native, nativeProducts, scratch, sha256, testdata, town } from "./fixtures.js";
import { address, browser, choose, difference, download, drop, figures, keep, picture, settled, tabTo, texts, visit } from "./preview.js";
import { serve } from "./server.js";

const world = join(courtyard, "levels/main.world");

test("the sample shows its scene, its files and their reasons, each target, and what OBJ loses", async (t) => {
  const page = await visit(t, { size: [1000, 600], draws: true });
  await keep(page, "welcome");
  await page.click("text=Open the sample");
  await settled(page);
  const { files } = native("collect", courtyard).manifest;
  assert.deepEqual((await texts(page, "summary .path")).sort(), files.map((file) => file.path).sort());
  assert.deepEqual(await texts(page, "#name, #verdict"), ["Courtyard", "Ready to ship"]);
  const bell = page.locator('details[data-path="sounds/bell.wav"]');
  await bell.locator("summary").click();
  await bell.locator("li").first().waitFor();
  assert.deepEqual(await bell.locator("li, .size").allTextContents(), ["12.5 KiB", "levels/main.world", "sounds/bell.sound", "sounds/bell.wav"]);
  const lit = await picture(page);
  await keep(page, "sample");

  await choose(page, "target", "web");
  assert.deepEqual(await texts(page, "#verdict"), ["Ready to ship"]);
  assert.ok(difference(await picture(page), lit) < 0.01, "the cooked scene looks alike");
  await keep(page, "web");

  await choose(page, "format", "obj");
  assert.match(await page.innerText("#losses"), /OBJ has no lights/);
  assert.equal(await page.locator("#lights:visible, #play:visible, #target :checked:not([value=''])").count(), 0);
  assert.ok(difference(await picture(page), lit) > 0.05, "the picture lacks the lights too");
  await keep(page, "obj");
});

test("each target's figures and download are the native program's", async (t) => {
  const page = await visit(t, { folder: courtyard });
  for (const target of ["web", "desktop", "plain"]) {
    const out = join(scratch(), "main.glb");
    const { before, after } = native("convert", world, out, "--target", target).report;
    const packaged = target === "desktop" && native("pack", world, `${out}.skpack`, "--target", target).report;
    await choose(page, "target", target);
    const shown = await figures(page);
    const kibibytes = (size) => `${Math.round(size / 1024)} KiB`;
    assert.equal(shown["Draw calls"][0], String(after.drawCalls));
    assert.match(shown["Draw calls"][1], new RegExp(`^was ${before.drawCalls} `));
    assert.match(shown[packaged ? "Package size" : "GLB size"].join(), new RegExp(`^${kibibytes((packaged.after ?? after).bytes)},was `));
    assert.match(shown["GPU memory"][0], /^[\d.]+ [KM]iB$/);
    assert.equal(sha256((await download(page, "scene")).content), sha256(readFileSync(out)));
  }
  const out = join(scratch(), "package");
  native("pack", courtyard, out, "--target", "plain");
  assert.equal(sha256((await download(page, "package")).content), sha256(readFileSync(out)));
});

test("each download is what the native program makes", async (t) => {
  const page = await visit(t);
  await drop(page, courtyard);
  const { glb, ...expected } = nativeProducts(courtyard);
  for (const [what, name] of Object.entries({ scene: "main.glb", zip: "Courtyard.zip", package: "Courtyard.skpack" })) {
    const file = await download(page, what);
    assert.deepEqual([file.name, sha256(file.content)], [name, expected[what] ?? glb]);
  }
  for (const format of ["gltf", "obj"]) {
    const [ours, theirs] = [scratch(), scratch()];
    await choose(page, "format", format);
    execFileSync("unzip", ["-q", (await download(page, "scene")).path, "-x", "scenekeep-manifest.json", "-d", ours]);
    native("convert", world, join(theirs, `main.${format}`));
    assert.deepEqual(hashes(filesOf(ours)), hashes(filesOf(theirs)));
  }
});

test("the treemap's tiles are in proportion, fill it, and lead to their files", async (t) => {
  const page = await visit(t, { size: [1100, 760], folder: town });
  await page.click("#tab-sizes");
  const shares = (all) => all.map(({ ariaLabel, style }) => [ariaLabel, (parseFloat(style.width) * parseFloat(style.height)) / 1e4]);
  const tiles = () => page.locator(".tile").evaluateAll(shares);
  const sum = (numbers) => numbers.reduce((total, number) => total + number);
  const { files } = native("collect", town).manifest;
  const knight = files.find((file) => file.path.endsWith("Knight.glb"));
  const [, share] = (await tiles()).find(([label]) => label.startsWith(knight.path));
  assert.ok(Math.abs(share - knight.size / sum(files.map((file) => file.size))) < 1e-4);
  await keep(page, "treemap");
  await choose(page, "measured", "scene");
  assert.ok(Math.abs(sum((await tiles()).map(([, share]) => share)) - 1) < 1e-4);
  assert.equal(await page.innerText("#caption"), `${(await figures(page))["GLB size"][0]} in all`);
  assert.match(await page.innerText("#legend"), /Animation/);
  await choose(page, "measured", "files");
  await page.click(`.tile[aria-label^="${knight.path}"]`);
  assert.match(await page.innerText("#rows"), /Knight\.glb[^]*It ships because/);
});

test("a Godot project gets its files, reasons and problems, without a view", async (t) => {
  const folder = scratch(join(testdata, "godot"));
  const page = await visit(t, { size: [1100, 700], folder });
  assert.deepEqual((await texts(page, "summary .path")).sort(), native("collect", folder).manifest.files.map((file) => file.path).sort());
  assert.equal(await page.locator('#stage:visible, #tab-losses:visible, [data-download="scene"]:visible').count(), 0);
  await page.click('[data-path="art/player.png"] summary');
  await page.locator(".why li").first().waitFor();
  assert.equal((await texts(page, ".why li"))[0], "project.godot");
  await keep(page, "godot");
  rmSync(join(folder, "art/player.png"));
  await page.waitForSelector("#verdict.error");
  assert.ok((await texts(page, "summary .path")).includes("actors/player.tscn"), "errors don't hide the files");
  assert.match(await page.textContent("#problems"), /player\.png/);
});

test("it works in a narrow window, from the keyboard alone", async (t) => {
  const page = await visit(t, { size: [360, 740], draws: true });
  await tabTo(page, "#welcome .primary");
  await page.keyboard.press("Enter");
  await settled(page);
  await keep(page, "narrow");
  await page.focus("#scene");
  await tabTo(page, "#view");
  const start = await picture(page);
  for (const key of ["ArrowLeft", "+", "Shift+ArrowUp"]) {
    await page.keyboard.press(key);
    assert.ok(difference(await picture(page), start) > 0.01, key);
    await page.keyboard.press("Home");
  }
  assert.equal(difference(await picture(page), start), 0, "Home resets");
  await page.keyboard.press("Space");
  for (let looks = 0; difference(await picture(page), start) === 0; looks++) assert.ok(looks < 20, "the animation plays");
  await page.keyboard.press("Space");

  await tabTo(page, '[data-download="scene"]');
  assert.equal((await download(page, "scene", () => page.keyboard.press("Enter"))).name, "main.glb");
  await tabTo(page, "#tab-shipped");
  await page.keyboard.press("ArrowRight");
  await tabTo(page, ".tile");
  await page.keyboard.press("ArrowRight");
  assert.match(await page.innerText("#caption"), /^models\/tower\.glb · /);
  await page.keyboard.press("Enter");
  assert.match(await page.innerText(".why"), /levels\/main\.world/);
});

test("names from files stay text, and problems come with their hints", async (t) => {
  const page = await visit(t, { size: [1100, 700] });
  const [markup, folder] = ["<img src=x onerror=alert(1)>", scratch(courtyard)];
  change(folder, "scenekeep.json", "Courtyard", markup);
  writeFileSync(join(folder, "scripts/&lt;b&gt; \u202eaul.lua"), "");
  await drop(page, folder);
  assert.equal(await page.textContent("#name"), markup);
  assert.ok((await texts(page, ".path")).includes("scripts/&lt;b&gt; \\u{202e}aul.lua"));

  change(folder, "sounds/bell.sound", "bell.wav", "Bell.wav");
  writeFileSync(join(folder, `scripts/${markup}.lua`), "");
  writeFileSync(join(folder, `levels/${markup}.world`), "{");
  rmSync(join(folder, "models/tower.glb"));
  await drop(page, folder);
  const problems = await page.innerText("#problems");
  for (const text of [`scripts/${markup}.lua`, "sounds/bell.sound:", "Write bell.wav."]) assert.ok(problems.includes(text), text);
  assert.ok((await texts(page, "#scene option")).includes(`levels/${markup}.world`));
  assert.equal(await page.locator('img[src="x"], [data-download][aria-disabled="false"]').count(), 0);
  await keep(page, "problems");
});

test("the policy stops the page and its worker from reaching another server, or writing markup", async (t) => {
  const other = await serve();
  t.after(other.close);
  const page = await browser.newPage();
  t.after(() => page.close());
  const [worker] = await Promise.all([isFirefox ? page : page.waitForEvent("worker"), page.goto(address)]);
  const reach = (url) => fetch(url, { mode: "no-cors" }).then(() => "reached", () => "stopped");
  assert.deepEqual([await page.evaluate(reach, other.origin), await worker.evaluate(reach, other.origin)], ["stopped", "stopped"]);
  await page.evaluate((src) => new Promise((failed) => Object.assign(new Image(), { onerror: () => failed(), src })), other.origin);
  await assert.rejects(page.evaluate(() => (document.body.innerHTML = "<b>")), /Trusted|Sink type/);
  assert.equal(other.sent, 0);
});
