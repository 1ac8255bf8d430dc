// Carries the core's batches out on a host. `src/wire.rs` is the other end.
import { type AccessRule, type Awaitable, type Hasher, type Host, HostError } from "./host.js";

/** JSON, and the buffers that it names by their indices. */
export type Parcel = [text: string, ...buffers: Uint8Array[]];

type Span = [path: string, start: number, end: number];
type Plain = "list" | "inspect" | "locate" | "digest" | "remove" | "makeFolder" | "removeFolder" | "syncFile" | "syncFolder";
type Request =
  | ["abilities" | "unsupported"]
  | [Plain | "unlock" | "inspectAccess", string]
  | ["setAccess", string, AccessRule]
  | ["read", Span]
  | ["write", string, (number | Span)[], string | null]
  | ["append", string, number[]]
  | ["link", string, string]
  | ["rename", string, string, boolean]
  | ["setModified", string, number]
  | ["lock", string, boolean];

/** A folder that lies on another host. */
export interface Mount {
  folder: string;
  host: Host;
}

/** How many requests run at once. */
const LANES = 16;
/** A file is copied and hashed in pieces of this size, so its own size does not matter. */
const PIECE = 4 << 20;

function unsupported(): never {
  throw new HostError("unsupported");
}

export class Performer {
  readonly #host: Host;
  readonly #hasher: () => Hasher;
  readonly #mount: Mount | undefined;
  #locks: [path: string, free: () => Awaitable<void>][] = [];

  /** `hasher` serves a host that has none of its own. */
  constructor(host: Host, hasher: () => Hasher, mount?: Mount) {
    this.#hasher = host.hasher?.bind(host) ?? hasher;
    this.#host = host;
    this.#mount = mount;
  }

  /** Returns one reply for each request, in their order. It never fails. */
  async perform([text, ...given]: Parcel): Promise<Parcel> {
    const queue = (JSON.parse(text) as Request[]).entries();
    const replies: string[] = [];
    const buffers: Uint8Array[] = [];
    const lane = async (): Promise<void> => {
      for (const [at, request] of queue) {
        try {
          replies[at] = JSON.stringify({ answer: (await this.#answer(request, given, buffers)) ?? null });
        } catch (error) {
          const message = error instanceof Error ? error.message : String(error);
          replies[at] = JSON.stringify({ failure: error instanceof HostError ? error.kind : "other", message });
        }
      }
    };
    await Promise.all(Array.from({ length: LANES }, lane));
    return [`[${replies.join()}]`, ...buffers];
  }

  /** Gives up the locks at `path`, or all of them. */
  async release(path?: string): Promise<void> {
    const freed = this.#locks.filter(([held]) => path === undefined || held === path);
    this.#locks = this.#locks.filter((lock) => !freed.includes(lock));
    await Promise.allSettled(freed.map(async ([, free]) => free()));
  }

  #hostOf(path: string): Host {
    return this.#mount && `${path}/`.startsWith(`${this.#mount.folder}/`) ? this.#mount.host : this.#host;
  }

  async #answer(request: Request, given: Uint8Array[], buffers: Uint8Array[]): Promise<unknown> {
    const path = (Array.isArray(request[1]) ? request[1][0] : request[1]) ?? "";
    const host = this.#hostOf(path);
    const buffer = (index: number): Uint8Array => given[index] ?? unsupported();
    switch (request[0]) {
      case "abilities":
        return {
          links: !!host.link,
          renameFolders: !!host.renamesFolders,
          syncFolders: !!host.syncFolder,
          access: !!host.inspectAccess && !!host.setAccess,
        };
      // A mount is in memory, where there are no permissions.
      case "inspectAccess":
        return host.inspectAccess?.(path) ?? { public: true, class: "" };
      case "setAccess":
        return host.setAccess?.(path, request[2]);
      case "list":
        return host.list(path);
      case "inspect":
        return host.inspect(path);
      case "locate":
        return host.locate ? host.locate(path) : (await host.inspect(path), path);
      case "read": {
        const { bytes, size } = await host.read(...request[1]);
        if (!ArrayBuffer.isView(bytes)) throw new TypeError("the host's `read` gave no Uint8Array as `bytes`");
        return { buffer: buffers.push(bytes) - 1, size };
      }
      case "digest":
        return this.#stream([[path, 0, Number.MAX_SAFE_INTEGER]], async (pieces) => {
          for await (const piece of pieces) void piece;
        });
      case "write": {
        const parts = request[2].map((part) => (typeof part === "number" ? buffer(part) : part));
        const like = request[3] ?? undefined;
        return this.#stream(parts, (pieces) => (host.write ?? unsupported).call(host, path, pieces, like));
      }
      case "append":
        return (host.append ?? unsupported).call(host, path, request[2].map(buffer));
      case "link":
        return (host.link ?? unsupported).call(host, path, request[2]);
      case "rename":
        return (host.rename ?? unsupported).call(host, path, request[2], request[3]);
      case "setModified":
        return (host.setModified ?? unsupported).call(host, path, request[2]);
      case "lock":
        return void this.#locks.push([path, await (host.lock ?? unsupported).call(host, path, request[2])]);
      case "unlock":
        return this.release(path);
      case "syncFolder":
        // The abilities that the core knows are the main host's, and a mount is in memory.
        return host === this.#host ? (host.syncFolder ?? unsupported).call(host, path) : undefined;
      case "unsupported":
        return unsupported();
      default:
        return (host[request[0]] ?? unsupported).call(host, path);
    }
  }

  /** Passes `parts` to `sink` in pieces, and sums up what it took. */
  async #stream(parts: (Uint8Array | Span)[], sink: (pieces: AsyncIterable<Uint8Array>) => Awaitable<void>): Promise<unknown> {
    const hasher = this.#hasher();
    const summary = { size: 0, sha256: "" };
    const piecesOf = (part: Uint8Array | Span) => (Array.isArray(part) ? this.#pieces(part) : [part]);
    async function* counted(): AsyncIterable<Uint8Array> {
      for (const part of parts) {
        for await (const piece of piecesOf(part)) {
          hasher.update(piece);
          summary.size += piece.length;
          yield piece;
        }
      }
    }
    try {
      await sink(counted());
    } finally {
      summary.sha256 = hasher.finish();
    }
    return summary;
  }

  async *#pieces([path, start, end]: Span): AsyncIterable<Uint8Array> {
    for (let at = start; ; ) {
      const { bytes, size } = await this.#hostOf(path).read(path, at, Math.min(end, at + PIECE));
      yield bytes;
      at += bytes.length;
      if (bytes.length === 0 || at >= Math.min(end, size)) return;
    }
  }
}
