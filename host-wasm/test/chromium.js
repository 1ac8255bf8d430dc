// Debian's Chromium, headless, with software WebGL.
import { chromium } from "playwright-core";

import { scratch } from "./fixtures.js";

/** A browser with a profile on the disk, since a private window keeps its storage in memory. */
export function launch(options = {}, profile = scratch()) {
  return chromium.launchPersistentContext(profile, {
    executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--js-flags=--expose-gc"],
    ...options,
  });
}

/** A new page, and a module worker of it with `shared`, `scenekeep` and `storage` as globals. */
export async function pageWithWorker(browser, origin) {
  const page = await browser.newPage();
  await page.goto(origin);
  const started = page.waitForEvent("worker");
  await page.evaluate(() => {
    globalThis.worker = new Worker("/test/worker.js", { type: "module" });
    return new Promise((ready, failed) => Object.assign(globalThis.worker, { onmessage: () => ready(), onerror: failed }));
  });
  return { page, worker: await started };
}
