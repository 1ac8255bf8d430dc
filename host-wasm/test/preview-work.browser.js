// The export preview while it is busy, and with many files.
import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { courtyard } from "./fixtures.js";
import { folderOf, level } from "./models.js";
import { choose, download, drop, figures, focused, keep, startDrop, tabTo, texts, visit } from "./preview.js";

const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));

/** How many milliseconds pass between `stop` and the page being at rest. */
async function timeToStop(page, stop) {
  const start = performance.now();
  await stop();
  await page.waitForFunction(() => document.body.ariaBusy === "false");
  return performance.now() - start;
}

test("an OBJ of 10,000 placed models stops within a second, shows no stale counts, and gives way to another project", async (t) => {
  const folder = folderOf(level(many(10_000, () => "models/tower.glb")));
  for (const name of ["models", "textures"]) cpSync(join(courtyard, name), join(folder, name), { recursive: true });
  const page = await visit(t, { folder });
  assert.deepEqual(await texts(page, "#verdict"), ["Ready to ship"]);
  const converting = () => page.waitForSelector('#doing:text("Converting to OBJ")').then(() => page.waitForTimeout(1000));
  await page.click('#format label:has([value="obj"])');
  await converting();
  assert.deepEqual(new Set(Object.values(await figures(page)).map(([value]) => value)), new Set(["–"]));
  assert.deepEqual(await texts(page, "#verdict, #tab-losses b"), ["Working…", ""]);
  await keep(page, "busy");
  assert.ok((await timeToStop(page, () => page.keyboard.press("Escape"))) < 1000);
  assert.deepEqual(await texts(page, "#verdict, #status"), ["Not finished", "Cancelled."]);

  await page.press("#again", "Enter");
  await converting();
  assert.equal(await focused(page), "cancel");
  assert.ok((await timeToStop(page, () => page.keyboard.press("Enter"))) < 1000);
  assert.equal(await focused(page), "again");

  await page.keyboard.press("Enter");
  await converting();
  await drop(page, courtyard);
  assert.deepEqual(await texts(page, "#name, #verdict"), ["Courtyard", "Ready to ship"]);
  assert.notEqual(await focused(page), "");
});

test("a drop of 5,000 files shows its progress, never freezes the page, and stops at Escape", async (t) => {
  const files = { ...level([]), ...Object.fromEntries(many(5000, (at) => [`scripts/${at % 3}/${at}.lua`, "return 1"])) };
  const folder = folderOf(files);
  const page = await visit(t);
  await page.evaluate(() => {
    const amount = document.querySelector("#amount");
    const observer = new MutationObserver(() => {
      if (!/\d+ files/.test(amount.textContent) || !amount.checkVisibility()) return;
      observer.disconnect();
      dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
    });
    observer.observe(amount, { childList: true });
  });
  await drop(page, folder);
  assert.deepEqual([await page.innerText("#status"), await page.isVisible("#welcome")], ["Cancelled.", true]);

  await startDrop(page, folder);
  const longestFreeze = await page.evaluate(async () => {
    let longest = 0;
    while (document.body.ariaBusy === "true") {
      const start = performance.now();
      await new Promise((resolve) => setTimeout(resolve, 10));
      longest = Math.max(longest, performance.now() - start);
    }
    return longest;
  });
  t.diagnostic(`the longest freeze was ${Math.round(longestFreeze)} ms`);
  assert.ok(longestFreeze < 1000);
  assert.deepEqual(await texts(page, "#name, #verdict"), ["Yard", "Ready to ship"]);
});

test("downloads come before the rows in Tab order, and a double click makes one", async (t) => {
  const names = many(250, (at) => `${at}.glb`);
  const model = readFileSync(join(courtyard, "models/lantern.glb"));
  const page = await visit(t, { folder: folderOf({ ...level(names), ...Object.fromEntries(names.map((name) => [name, model])) }) });
  assert.equal(await page.locator("summary").count(), 200);
  await page.focus("#scene");
  await tabTo(page, '[data-download="package"]', 7);
  const links = await page.evaluateHandle(() => {
    const [clicked, { click }] = [[], HTMLAnchorElement.prototype];
    HTMLAnchorElement.prototype.click = function () {
      clicked.push(this.download);
      click.call(this);
    };
    return clicked;
  });
  await download(page, "zip", (button) => button.dblclick({ delay: 60 }));
  assert.deepEqual(await links.jsonValue(), ["Yard.zip"]);
});

/** Runs in a page. It returns the pairs of texts that are drawn over each other, and those that stick out of the window. */
function collisions() {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const boxes = [];
  for (let node; (node = walker.nextNode()); ) {
    const holder = node.parentElement;
    if (!node.data.trim() || !holder.checkVisibility({ visibilityProperty: true })) continue;
    const range = new Range();
    range.selectNode(node);
    let limit = Infinity;
    for (let above = holder; above; above = above.parentElement) {
      if (getComputedStyle(above).textOverflow === "ellipsis") limit = Math.min(limit, above.getBoundingClientRect().right);
    }
    for (const { left, right, top, bottom } of range.getClientRects()) {
      boxes.push({ node, text: node.data, isOnBar: !!holder.closest("footer"), left, right: Math.min(right, limit), top: top + 2, bottom: bottom - 2 });
    }
  }
  // The status bar has a ground of its own, and the page scrolls under it.
  const overlap = (a, b) =>
    a.node !== b.node && a.isOnBar === b.isOnBar && Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && a.top < b.bottom && b.top < a.bottom;
  const pairs = boxes.flatMap((a, at) => boxes.slice(at + 1).filter((b) => overlap(a, b)).map((b) => [a.text, b.text]));
  return [...pairs, ...boxes.filter((box) => box.right > innerWidth).map((box) => box.text)];
}

test("no text overlaps at 360 px", async (t) => {
  const page = await visit(t, { size: [360, 640], folder: courtyard });
  await choose(page, "target", "web");
  await drop(page, join(courtyard, "textures/moss.png"));
  for (const tab of ["shipped", "sizes", "problems", "losses"]) {
    await page.click(`#tab-${tab}`);
    assert.deepEqual(await page.evaluate(collisions), [], tab);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  }
  await page.evaluate(() => document.querySelector('#format [value="obj"]').click());
  assert.deepEqual(await page.evaluate(collisions), [], "while it is busy");
});
