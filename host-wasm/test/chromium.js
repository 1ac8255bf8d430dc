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
