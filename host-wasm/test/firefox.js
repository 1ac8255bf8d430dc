// Debian's Firefox, through WebDriver BiDi. Headless it has no WebGL, so it needs a display, such as Xvfb's.
// playwright-core 1.65 and 1.66 send a command that Firefox 153 lacks.
import { firefox } from "playwright-core";

import { scratch } from "./fixtures.js";

export function launch({ reducedMotion, ...options } = {}, profile = scratch()) {
  return firefox.launchPersistentContext(profile, {
    channel: "moz-firefox",
    executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr",
    headless: false,
    firefoxUserPrefs: {
      "webgl.force-enabled": true,
      "ui.prefersReducedMotion": Number(reducedMotion === "reduce"),
      "focusmanager.testmode": true,
      "browser.download.alwaysOpenPanel": false,
      // The tests' servers have no names, and Firefox's own are none of their business.
      "network.dns.disabled": true,
    },
    ...options,
  });
}
