// The browser that the tests run in: Chromium, or Firefox with SCENEKEEP_BROWSER=firefox.
export const isFirefox = process.env.SCENEKEEP_BROWSER === "firefox";
export const { launch } = await import(isFirefox ? "./firefox.js" : "./chromium.js");

/** A new page, and a module worker of it with `shared`, `scenekeep` and `storage` as globals. */
export async function pageWithWorker(browser, origin) {
  const page = await browser.newPage();
  await page.goto(origin);
  await page.evaluate(() => {
    globalThis.worker = new Worker("/test/worker.js", { type: "module" });
    return new Promise((ready, failed) => Object.assign(globalThis.worker, { onmessage: () => ready(), onerror: failed }));
  });
  const passOn = (call) =>
    new Promise((resolve, reject) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => ("failure" in data ? reject(new Error(data.failure)) : resolve(data.result));
      globalThis.worker.postMessage(call, [port2]);
    });
  return { page, worker: { evaluate: (code, argument) => page.evaluate(passOn, [String(code), argument]) } };
}
