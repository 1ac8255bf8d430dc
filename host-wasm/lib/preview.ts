#!/usr/bin/env node
// Serves the export preview, a static page, to this machine alone.
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const USAGE = "Usage: scenekeep-preview [--port N]\n\nServes the export preview on 127.0.0.1. The default port is 8460, and 0 is any free one.";
const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".css": "text/css",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

function quit(text: string, status: number): never {
  (status === 0 ? console.log : console.error)(text);
  process.exit(status);
}

function chosenPort(): number {
  try {
    const { values } = parseArgs({ options: { port: { type: "string" }, help: { type: "boolean", short: "h" } } });
    const port = values.port ?? "8460";
    if (values.help) quit(USAGE, 0);
    if (!/^\d+$/.test(port) || Number(port) > 65535) throw new Error(`\`${port}\` is no port`);
    return Number(port);
  } catch (error) {
    quit(`Error: ${(error as Error).message}\n\n${USAGE}`, 2);
  }
}

const port = chosenPort();
const site = fileURLToPath(new URL("site", import.meta.url));
// Only what is in this map is served, so no request can name another file.
const files = new Map<string, Buffer>();
for (const entry of readdirSync(site, { recursive: true, withFileTypes: true }).filter((found) => found.isFile())) {
  const path = join(entry.parentPath, entry.name);
  files.set(`/${relative(site, path).split(sep).map(encodeURIComponent).join("/")}`, readFileSync(path));
}
// A worker takes its policy from its own response, so every response has the page's.
const policy = /"Content-Security-Policy"\s+content="([^"]+)"/.exec(String(files.get("/index.html")))?.[1];

const server = createServer((request, response) => {
  const path = (request.url ?? "").replace(/\?.*/, "").replace(/^\/$/, "/index.html");
  const file = files.get(path);
  const status = request.method !== "GET" && request.method !== "HEAD" ? 405 : file ? 200 : 404;
  response.writeHead(status, {
    "Content-Type": TYPES[extname(path)] ?? "application/octet-stream",
    "Content-Security-Policy": `${policy}; frame-ancestors 'none'`,
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
  });
  response.end(status === 200 ? file : undefined);
});
server.on("error", (error) => quit(`Error: can't serve on port ${port}: ${error.message}\nHint: choose another with --port.`, 1));
server.listen(port, "127.0.0.1", () => {
  console.log(`The export preview is at http://127.0.0.1:${(server.address() as AddressInfo).port}/ (Ctrl-C stops it).`);
});
