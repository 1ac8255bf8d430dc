// A server on the loopback address for the tests' pages and files.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { buffer } from "node:stream/consumers";

const TYPES = { ".js": "text/javascript", ".wasm": "application/wasm", "": "text/html" };

/** Serves the package, and each of `folders` under its name. `sent` counts the bytes of content. */
export async function serve(folders = {}) {
  const roots = { ...Object.fromEntries(["dist", "pkg", "test"].map((folder) => [folder, join(import.meta.dirname, "..", folder)])), ...folders };
  const uploads = new Map([["/", Buffer.from("<!doctype html><title>Test</title>")]]);
  const server = createServer(async (request, response) => {
    const path = decodeURIComponent(new URL(request.url, "http://127.0.0.1").pathname);
    const [, root, ...rest] = path.split("/");
    if (request.method === "PUT") uploads.set(path, await buffer(request));
    const file = uploads.get(path) ?? (roots[root] && (await readFile(join(roots[root], ...rest)).catch(() => undefined)));
    if (!file) return response.writeHead(404).end();
    const range = /(\d+)-(\d+)/.exec(request.headers.range);
    const body = range ? file.subarray(Number(range[1]), Number(range[2]) + 1) : file;
    served.sent += body.length;
    if (range) response.setHeader("Content-Range", `bytes ${range[1]}-${Number(range[1]) + body.length - 1}/${file.length}`);
    response.writeHead(range ? 206 : 200, { "Content-Type": TYPES[extname(path)] ?? "application/octet-stream" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  const served = { origin: `http://127.0.0.1:${server.address().port}`, sent: 0, close };
  return served;
}
