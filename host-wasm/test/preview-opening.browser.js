// Opening files in the export preview, and following them as they change.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { isFirefox } from "./browsers.js";
import { change, courtyard, native, nativeProducts, scratch, sha256, testdata } from "./fixtures.js";
import { coloured, folderOf, level } from "./models.js";
import { choose, colourAtCentre, difference, download, drop, keep, picture, settled, texts, visit } from "./preview.js";

/** The browser logs a request for a file that has just changed, or to a server that has stopped. */
const REFUSED = /status of 4(04|12)|net::ERR_|connection to/;

/** Makes a change, and waits until the page has followed it. */
async function reloaded(page, makeChange) {
  await page.evaluate(() => (document.querySelector("#verdict").textContent = ""));
  makeChange();
  await page.waitForSelector("#verdict:not(:empty, .quiet)");
  await page.waitForTimeout(200);
  await settled(page);
}

test("the command's project is reloaded when a file changes, with the camera and the choices kept", async (t) => {
  const folder = folderOf({ ...level(["wall.gltf"]), "wall.gltf": coloured(1, 0, 0) });
  const page = await visit(t, { size: [840, 520], draws: true, folder, expected: REFUSED });
  assert.deepEqual(await texts(page, "#name, #live"), ["Yard", "Watching for changes"]);
  await choose(page, "format", "gltf");
  await page.fill("#filter", "wall");
  await page.click("summary");
  const start = await picture(page);
  await page.press("#view", "ArrowLeft");
  const turned = await picture(page);
  assert.ok(difference(start, turned) > 0);
  const save = (content) => {
    writeFileSync(join(folder, "wall.gltf.tmp"), content);
    renameSync(join(folder, "wall.gltf.tmp"), join(folder, "wall.gltf"));
  };

  await reloaded(page, () => [0.2, 0.6, 1].forEach((green) => save(JSON.stringify(coloured(0, green, 0)))));
  assert.equal(await colourAtCentre(page), "green");
  await reloaded(page, () => save("{"));
  assert.match(await page.textContent("#verdict"), /error/);
  await reloaded(page, () => {
    mkdirSync(join(folder, "new/deep"), { recursive: true });
    writeFileSync(join(folder, "new/deep/wall.gltf"), JSON.stringify(coloured(0, 0, 1)));
    change(folder, "main.world", "wall.gltf", "new/deep/wall.gltf");
    save(JSON.stringify(coloured(1, 0, 0)));
  });
  assert.equal(await colourAtCentre(page), "blue");
  await reloaded(page, () => change(folder, "main.world", "new/deep/", ""));
  assert.equal(difference(await picture(page), turned), 0);
  assert.deepEqual(await texts(page, "#format :checked + span, details[open] .path, #verdict"), ["glTF", "Ready to ship", "wall.gltf"]);
  assert.equal(await page.inputValue("#filter"), "wall");
  page.stopServer();
  await page.waitForSelector('#live:text("The server has stopped")');
});

test("a download after a save has the saved files", { skip: isFirefox && "BiDi can't drop a real folder" }, async (t) => {
  const [page, folder] = [await visit(t), scratch(courtyard)];
  await drop(page, folder);
  change(folder, "levels/main.world", "Cloister", "A longer name");
  assert.equal(sha256((await download(page, "zip")).content), nativeProducts(folder).zip);
  rmSync(join(folder, "models/tower.glb"));
  await page.click('[data-download="scene"]');
  await settled(page);
  assert.match(await page.innerText("#status"), /^Nothing was downloaded: the files have changed/);
  assert.match(await page.innerText("#problems"), /tower\.glb/);
});

test("a file that was chosen in a dialog and then saved is said to have changed, until the next request", async (t) => {
  const [page, folder] = [await visit(t), folderOf({ "wall.gltf": coloured(1, 0, 0) })];
  for (const colour of [[0.25, 0, 0], [1, 0, 0]]) {
    await page.setInputFiles("#files", join(folder, "wall.gltf"));
    await settled(page);
    assert.deepEqual(await texts(page, "#verdict"), ["Ready to ship"]);
    writeFileSync(join(folder, "wall.gltf"), JSON.stringify(coloured(...colour)));
    await page.click('[data-download="scene"]');
    await settled(page);
    assert.match(await page.innerText("#problems"), /wall\.gltf\s+This file has changed since it was opened\s+Open it again/);
  }
});

test("a download is of the format whose losses are on show", async (t) => {
  const page = await visit(t);
  await drop(page, join(testdata, "seeds/tent-draco.glb"));
  await choose(page, "format", "obj");
  assert.deepEqual(await texts(page, '[data-download="scene"]'), ["Download OBJ"]);
  assert.match(execFileSync("unzip", ["-p", (await download(page, "scene")).path, "*.obj"], { encoding: "utf8" }), /^f /m);
  await drop(page, courtyard);
  await choose(page, "format", "obj");
  assert.deepEqual(await texts(page, "#verdict"), ["OBJ has losses"]);
});

test("a download that fails says why, until it is tried again", async (t) => {
  const page = await visit(t, { folder: folderOf(level([])) });
  await page.evaluate(() => {
    const { fetch } = globalThis;
    globalThis.fetch = () => ((globalThis.fetch = fetch), Promise.reject(new TypeError()));
  });
  await page.click('[data-download="zip"]');
  await settled(page);
  assert.match(await page.innerText("#problems"), /server does not answer/);
  await download(page, "zip");
  assert.deepEqual(await texts(page, "#verdict, #problems"), ["Ready to ship", "No problems."]);
});

test("a project with an FBX ships and converts, and one with a model that can't be converted still ships", async (t) => {
  const folder = folderOf({ ...level(["flag.fbx"]), "cloth.png": readFileSync(join(courtyard, "textures/moss.png")) });
  for (const name of ["flag.fbx", "flag.b3d"]) cpSync(join(testdata, "models", name), join(folder, name));
  const page = await visit(t);
  await drop(page, folder);
  assert.deepEqual(await texts(page, "#verdict"), ["Ready to ship"]);
  assert.deepEqual((await texts(page, ".path")).sort(), native("collect", folder).manifest.files.map((file) => file.path));
  native("convert", join(folder, "main.world"), join(folder, "main.glb"));
  assert.equal(sha256((await download(page, "scene")).content), sha256(readFileSync(join(folder, "main.glb"))));
  await drop(page, join(folder, "flag.b3d"), join(folder, "cloth.png"));
  assert.deepEqual(await texts(page, "#verdict"), ["Ready to ship"]);
  assert.match(await page.innerText("#notice"), /can’t be drawn/);
});

test("a wrong drop is refused with the accepted formats, and leaves the open project as it was", async (t) => {
  const page = await visit(t);
  await drop(page, scratch());
  assert.match(await page.innerText("#refusal"), /Godot project.*\.world.*glTF, GLB, OBJ, FBX/);
  await drop(page, courtyard);
  assert.equal(await page.isVisible("#refusal"), false);
  await page.click('#format label:has([value="obj"])');
  await drop(page, join(courtyard, "textures/moss.png"));
  assert.match(await page.innerText("#refusal"), /^“moss\.png” is nothing that can be shown/);
  assert.deepEqual(await texts(page, "#name, #verdict, #tab-problems b"), ["Courtyard", "OBJ has losses", "0"]);
  await keep(page, "refusal");
  assert.equal((await download(page, "scene")).name, "main-obj.zip");
  await page.keyboard.press("Escape");
  assert.equal(await page.isVisible("#refusal"), false);
});

test("a model that is opened without its folder is told to bring it, and not to change", async (t) => {
  const page = await visit(t, { size: [1100, 700] });
  await drop(page, join(courtyard, "models/arcade.gltf"));
  const unreached = (name) => [`${name} is not among the files that were opened`, "Open the folder that holds them both. The file itself may need no change."];
  assert.deepEqual(await texts(page, "#problems p:not(.place)"), [...unreached("arcade.bin"), ...unreached("../textures/cut%20stone.png")]);
  await keep(page, "lone");
  await drop(page, join(courtyard, "models"));
  await page.selectOption("#scene", "arcade.gltf");
  await settled(page);
  assert.deepEqual(await texts(page, "#problems p:not(.place)"), unreached("../textures/cut%20stone.png"));
  await drop(page, join(courtyard, "levels/main.world"));
  assert.doesNotMatch(await page.innerText("#problems"), /scenekeep |--[a-z]|wider root|Restore the file|Copy the/);
});
