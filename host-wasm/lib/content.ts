import { type Awaitable, HostError, type Slice } from "./host.js";

/** Content that is fetched in ranges, when it is needed. */
export interface Remote {
  readonly size: number;
  /** The range is never empty, and lies within `size`. */
  read(start: number, end: number): Awaitable<Uint8Array>;
}

/** A file's content. Text stands for its UTF-8. */
export type Content = Uint8Array | ArrayBuffer | Blob | string | Remote;

/** @internal Any content, read one way. `name` is for the error if it is none. */
export function toRemote(content: Content, name: string): Remote {
  if (typeof content === "string") return toRemote(new TextEncoder().encode(content), name);
  if (content instanceof ArrayBuffer) return toRemote(new Uint8Array(content), name);
  if (ArrayBuffer.isView(content)) {
    const bytes = new Uint8Array(content.buffer, content.byteOffset, content.byteLength);
    return { size: bytes.length, read: (start, end) => bytes.subarray(start, end) };
  }
  if (typeof (content as Partial<Remote> | null)?.read === "function") return content as Remote;
  if (content instanceof Blob) {
    return { size: content.size, read: async (start, end) => new Uint8Array(await content.slice(start, end).arrayBuffer()) };
  }
  throw new TypeError(`the content of \`${name}\` must be a Uint8Array, an ArrayBuffer, a Blob, a string or a Remote`);
}

/** @internal A range, cut short at the content's end. */
export async function slice(content: Remote, start: number, end: number): Promise<Slice> {
  const { size } = content;
  const stop = Math.min(end, size);
  return { bytes: start < stop ? await content.read(start, stop) : new Uint8Array(), size };
}

/** The content at a URL, whose size is known. Parts of it are asked for with `Range`, which the server may ignore. */
export function fetched(url: URL | string, size: number, init: RequestInit = {}): Remote {
  let whole: Uint8Array | undefined;
  const read = async (start: number, end: number): Promise<Uint8Array> => {
    if (whole) return whole.subarray(start, end);
    const headers = new Headers(init.headers);
    const isPart = end - start < size;
    if (isPart) headers.set("Range", `bytes=${start}-${end - 1}`);
    const response = await fetch(url, { ...init, headers });
    const bytes = new Uint8Array(await response.arrayBuffer());
    if (!response.ok) {
      const kind = response.status === 401 || response.status === 403 ? "denied" : "other";
      throw new HostError(kind, `${String(url)} answered ${response.status}`);
    }
    const expected = response.status === 206 ? end - start : size;
    if (bytes.length !== expected) {
      throw new HostError("other", `${String(url)} gave ${bytes.length} bytes, and ${expected} were expected`);
    }
    // A server that ignores `Range` would otherwise send all of it for every piece.
    if (isPart && response.status !== 206) whole = bytes;
    return whole?.subarray(start, end) ?? bytes;
  };
  return { size, read };
}
