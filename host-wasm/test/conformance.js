// `node conformance.js HOST` lends a host to the conformance suite, a batch to a line. Its first line is the folder to use.
import { createInterface } from "node:readline";

import { MemoryHost } from "scenekeep";
import { nodeHost } from "scenekeep/node";

import { launch, pageWithWorker } from "./browsers.js";
import { scratch } from "./fixtures.js";
import { serve } from "./server.js";
import { conformer, UploadingHost } from "./shared.js";

const name = process.argv[2];
const server = await serve();
const here = { map: () => new MemoryHost(), node: () => nodeHost(), fetch: () => new UploadingHost(server.origin) }[name];
const browser = here ? undefined : await launch();

async function inBrowser() {
  const { worker } = await pageWithWorker(browser, server.origin);
  await worker.evaluate(async (name) => {
    const make = { opfs: () => scenekeep.opfsHost(), dropped: () => new shared.BlobHost() }[name];
    globalThis.conform = await shared.conformer(await make());
  }, name);
  return (line) => worker.evaluate((line) => globalThis.conform(line), line);
}

const conform = await (here ? conformer(here()) : inBrowser());
console.log(name === "node" ? scratch() : "/");
for await (const line of createInterface({ input: process.stdin })) console.log(await conform(line));
await browser?.close();
server.close();
