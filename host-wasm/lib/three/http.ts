// Packages and files on a web server.
import { type Content, fetched } from "../content.js";
import { Package } from "../package.js";
import { errorProblem, problemsOf, ScenekeepError } from "../problem.js";

/** What can be chosen about opening a package on a server. */
export interface OpenOptions {
  /** The URLs of its patches, oldest first. */
  patches?: (string | URL)[];
  /** Passed to every `fetch`, for credentials or a signal. */
  init?: RequestInit;
}

async function request(url: string | URL, init: RequestInit): Promise<Response> {
  const hint = "Check the URL, and that the server allows this page's origin.";
  const response = await fetch(url, init).catch((thrown: unknown) => {
    if (init.signal?.aborted) throw thrown;
    throw new ScenekeepError({ problems: problemsOf(thrown, hint).map((problem) => ({ ...problem, path: String(url) })) });
  });
  // A server for single-page apps answers every unknown path with its page.
  const isPage = response.ok && response.headers.get("Content-Type")?.startsWith("text/html");
  if (response.ok && !isPage) return response;
  const message = isPage ? "the server has no such file, and sent a web page" : `the server answered ${response.status}`;
  const problem = errorProblem(isPage || response.status === 404 ? "missing-file" : "io", message, hint, String(url));
  throw new ScenekeepError({ problems: [problem] });
}

/** @internal */
export async function download(url: string | URL): Promise<Uint8Array> {
  return new Uint8Array(await (await request(url, {})).arrayBuffer());
}

/** Asks for one byte, to learn the size. A server that ignores `Range` sends the whole file, which then serves. */
async function remote(url: string | URL, init: RequestInit): Promise<Content> {
  const headers = new Headers(init.headers);
  headers.set("Range", "bytes=0-0");
  const response = await request(url, { ...init, headers });
  const body = await response.arrayBuffer();
  if (response.status !== 206) return body;
  // Another origin shows `Content-Range` only if it is set up to, but always shows `Content-Length`.
  const size =
    response.headers.get("Content-Range")?.split("/")[1] ?? (await request(url, { ...init, method: "HEAD" })).headers.get("Content-Length");
  return Number(size) > 0 ? fetched(url, Number(size), init) : (await request(url, init)).arrayBuffer();
}

/** Opens a package on a web server. Only its index, and later what is read, are fetched. */
export async function openPackage(url: string | URL, { patches = [], init = {} }: OpenOptions = {}): Promise<Package> {
  const urls = [url, patches].flat();
  const [full, ...layers] = await Promise.all(urls.map((layer) => remote(layer, init)));
  return Package.open(full as Content, { patches: layers, names: urls.map(String) });
}
