// Serves the preview's page, and one project to that page alone.
import { constants, readdirSync, readFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { extname, join, relative, sep } from "node:path";
import { pipeline } from "node:stream/promises";

import { stampOf, type WatchedFolder } from "./folder.js";

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".css": "text/css",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};
const PROJECT = "/project/";

function readSite(site: string): Map<string, Buffer> {
  const entries = readdirSync(site, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const locations = entries.map((entry) => join(entry.parentPath, entry.name));
  return new Map(locations.map((location) => [`/${relative(site, location).replaceAll(sep, "/")}`, readFileSync(location)]));
}

/** Another site can point its own name at this address, or have the user's browser ask on its behalf. */
function isForeign({ headers, socket }: IncomingMessage, path: string): boolean {
  const port = socket.localPort === 80 ? "" : `:${socket.localPort}`;
  if (headers.host !== `127.0.0.1${port}` && headers.host !== `localhost${port}`) return true;
  if (headers.origin !== undefined && headers.origin !== `http://${headers.host}`) return true;
  const followsLink = path === "/index.html" && headers["sec-fetch-dest"] === "document";
  return !followsLink && !["same-origin", "none", undefined].includes(headers["sec-fetch-site"]);
}

function pathOf({ url = "" }: IncomingMessage): string {
  try {
    return decodeURIComponent(url.replace(/\?.*/, "")).replace(/^\/$/, "/index.html");
  } catch {
    return "";
  }
}

function refuse(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { "Content-Type": "text/plain; charset=utf-8" }).end(`${text}\n`);
}

async function sendFile(folder: WatchedFolder, path: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const listed = folder.find(path);
  if (!listed) return refuse(response, 404, "The project has no such file.");
  const file = await open(listed.location, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
  try {
    const found = await file.stat({ bigint: true });
    const [size, tag] = [Number(found.size), `"${listed.stamp}"`];
    // The stamp has the inode, so this also stops a link that has taken the place of the file or of a folder above it.
    if (stampOf(found) !== listed.stamp || (request.headers["if-match"] ?? tag) !== tag) return refuse(response, 412, "The file has changed.");
    const range = /^bytes=(\d+)-(\d+)$/.exec(request.headers.range ?? "");
    const [start, end] = range ? [Number(range[1]), Math.min(Number(range[2]), size - 1)] : [0, size - 1];
    if (range && start > end) return refuse(response, 416, "The file has no such range.");
    // Whatever it holds, the browser must not run it as part of the page.
    response.writeHead(range ? 206 : 200, {
      "Content-Type": "application/octet-stream",
      "Content-Disposition": "attachment",
      "Content-Length": end + 1 - start,
      "Cache-Control": "no-store",
      ETag: tag,
      ...(range && { "Content-Range": `bytes ${start}-${end}/${size}` }),
    });
    if (size === 0) response.end();
    else await pipeline(file.createReadStream({ start, end, autoClose: false }), response);
  } finally {
    await file.close();
  }
}

/** Server-sent events, one for each change. */
function sendChanges(folder: WatchedFolder, response: ServerResponse): void {
  const announce = (): void => void response.write("data: changed\n\n");
  response.writeHead(200, { "Content-Type": "text/event-stream" }).write("retry: 1000\n\n");
  folder.listeners.add(announce);
  response.on("close", () => folder.listeners.delete(announce));
}

/** A server for the static page in `site`, which then opens `folder`. */
export function previewServer(site: string, folder?: WatchedFolder): Server {
  const files = readSite(site);
  const page = String(files.get("/index.html"));
  if (folder) files.set("/index.html", Buffer.from(page.replace("<body", "<body data-served")));
  // A worker takes its policy from its own response, so every response has the page's.
  const policy = /"Content-Security-Policy"\s+content="([^"]+)"/.exec(page)?.[1];

  return createServer((request, response) => {
    const path = pathOf(request);
    response.setHeader("Content-Security-Policy", `${policy}; frame-ancestors 'none'`);
    response.setHeader("Cross-Origin-Resource-Policy", "same-origin");
    response.setHeader("X-Content-Type-Options", "nosniff");
    response.setHeader("Cache-Control", "no-cache");
    if (isForeign(request, path)) return refuse(response, 403, "The preview answers only its own page, at 127.0.0.1 or localhost.");
    if (request.method !== "GET" && request.method !== "HEAD") return refuse(response, 405, "The preview only reads.");
    if (folder && path === "/changes") return sendChanges(folder, response);
    if (folder && path.startsWith(PROJECT)) {
      return void sendFile(folder, path.slice(PROJECT.length), request, response).catch(({ code }: NodeJS.ErrnoException) => {
        if (response.headersSent) response.destroy();
        else if (code === "ENOENT" || code === "ENOTDIR") refuse(response, 412, "The file has changed.");
        else refuse(response, 500, `The file can't be read (${code}).`);
      });
    }
    const content = folder && path === "/project.json" ? folder.list() : files.get(path);
    if (content === undefined) return refuse(response, 404, "There is no such page.");
    response.writeHead(200, { "Content-Type": TYPES[extname(path)] ?? "application/octet-stream" }).end(content);
  });
}
