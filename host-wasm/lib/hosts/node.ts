import type { FileHandle } from "node:fs/promises";
import { resolve, sep } from "node:path";

import { type EntryKind, type Host, HostError, type LockOptions, type Metadata, type Slice } from "../host.js";
import { PATIENCE, retry } from "../host.js";
import { translating, unlessAbsent } from "./failures.js";
import { copyPermissions, inspectAccess, permissionsAt, setAccess } from "./node-permissions.js";

// Looking at a file, or reading a small one, takes less time than a hand-over to Node's threads, so it is done at once.
const now = process.getBuiltinModule("node:fs");
const fs = process.getBuiltinModule("node:fs/promises");

const IS_WINDOWS = process.platform === "win32";
/** The most that one call reads. */
const GULP = 1 << 30;
const SMALL = 1 << 20;

const disk = translating({
  ENOENT: "notFound",
  ENOTDIR: "notFound",
  EEXIST: "exists",
  ENOTEMPTY: "exists",
  EISDIR: "wrongKind",
  ENOSPC: "noSpace",
  EDQUOT: "noSpace",
  EACCES: "denied",
  EPERM: "denied",
  EROFS: "denied",
  EBUSY: "busy",
  EAGAIN: "busy",
  ENOTSUP: "unsupported",
});

function kindOf(entry: Record<"isFile" | "isDirectory" | "isSymbolicLink", () => boolean>): EntryKind {
  if (entry.isSymbolicLink()) return "link";
  return entry.isDirectory() ? "folder" : entry.isFile() ? "file" : "other";
}

function slashed(path: string): string {
  return path.replaceAll(sep, "/");
}

function using<T>(path: string, flags: string | number, use: (file: FileHandle) => Promise<T>, mode?: number): Promise<T> {
  return disk(async () => {
    const file = await fs.open(path, flags, mode);
    return use(file).finally(() => file.close());
  });
}

/**
 * Tries again for about two seconds while something else holds the file, as virus scanners and indexers do. Windows
 * reports that as `EPERM` or `EACCES` as well as `EBUSY`. It is only for steps that either happen or don't.
 */
async function retrying<T>(attempt: () => Promise<T>): Promise<T> {
  for (let pause = 1; pause <= 1024; pause *= 2) {
    try {
      return await attempt();
    } catch (error) {
      const kind = error instanceof HostError ? error.kind : undefined;
      if (kind !== "busy" && !(IS_WINDOWS && kind === "denied")) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
  return attempt();
}

function mayNotWrite(path: string): boolean {
  try {
    now.accessSync(path, now.constants.W_OK);
    return false;
  } catch (error) {
    return ["EACCES", "EROFS"].includes((error as NodeJS.ErrnoException).code ?? "");
  }
}

function inspect(path: string): Metadata {
  const found = now.lstatSync(path, { bigint: true });
  return {
    kind: kindOf(found),
    size: found.isFile() ? Number(found.size) : 0,
    readOnly: (found.mode & 0o222n) === 0n || (!found.isSymbolicLink() && mayNotWrite(path)),
    volume: String(found.dev),
    stamp: `${found.ino} ${found.mtimeNs} ${found.ctimeNs}`,
    modified: Number(found.mtimeMs),
  };
}

async function read(path: string, start: number, end: number): Promise<Slice> {
  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  const file = now.openSync(path, now.constants.O_RDONLY | (IS_WINDOWS ? 0 : now.constants.O_NONBLOCK));
  try {
    const found = now.fstatSync(file);
    if (!found.isFile()) throw new HostError("wrongKind");
    const bytes = new Uint8Array(Math.max(0, Math.min(end, found.size) - start));
    let filled = 0;
    for (let got = 1; got > 0 && filled < bytes.length; filled += got) {
      const span = { offset: filled, length: Math.min(GULP, bytes.length - filled), position: start + filled };
      got = await new Promise<number>((done, fail) => {
        if (bytes.length <= SMALL) done(now.readSync(file, bytes, span));
        else now.read(file, { buffer: bytes, ...span }, (error, length) => (error ? fail(error) : done(length)));
      });
    }
    return { bytes: bytes.subarray(0, filled), size: found.size };
  } finally {
    now.closeSync(file);
  }
}

/** A system that can't sync a folder says so with one of these, and has nothing to wait for. */
function unlessUnsyncable(error: NodeJS.ErrnoException): void {
  if (error.code !== "EINVAL" && error.code !== "ENOTSUP") throw error;
}

/**
 * A host over the real file system. Callers' paths start from `folder`, by default the working directory.
 *
 * ```ts
 * const { files } = await convert(nodeHost("game"), "levels/main.world", { to: "glb" });
 * ```
 */
export function nodeHost(folder = ".", { patience = PATIENCE }: LockOptions = {}): Host {
  const base = resolve(folder);
  const host: Host = {
    renamesFolders: true,
    resolve: (path) => slashed(resolve(base, path)),
    hasher() {
      const hash = process.getBuiltinModule("node:crypto").createHash("sha256");
      return { update: (bytes) => void hash.update(bytes), finish: () => hash.digest("hex") };
    },
    async list(path) {
      const entries = await unlessAbsent(disk(() => now.readdirSync(path, { withFileTypes: true })));
      if (entries) return entries.map((entry) => ({ name: entry.name, kind: kindOf(entry) }));
      await disk(() => now.statSync(path));
      throw new HostError("wrongKind");
    },
    inspect: (path) => disk(() => inspect(path)),
    locate: (path) => disk(() => slashed(now.realpathSync.native(path))),
    read: (path, start, end) => disk(() => read(path, start, end)),
    async write(path, pieces, like) {
      const model = like === undefined ? undefined : await disk(() => permissionsAt(like));
      const fill = async (file: FileHandle): Promise<void> => {
        // A file system with no modes refuses. The file then stays as private as it was made.
        if (model && !IS_WINDOWS) await copyPermissions(file, path, model).catch(() => undefined);
        await fs.writeFile(file, pieces);
      };
      // Whoever opened it before it had its owner and its group could go on reading it.
      await using(path, "wx", fill, model && 0o600);
    },
    append: (path, pieces) =>
      using(path, now.constants.O_WRONLY | now.constants.O_APPEND, (file) => file.writeFile(Buffer.concat(pieces))),
    link: (from, to) => disk(() => fs.link(from, to)),
    async rename(from, to, replace) {
      // Node has no rename that refuses to replace, so something could arrive between these two steps.
      if (!replace && (await unlessAbsent(disk(() => fs.lstat(to))))) throw new HostError("exists");
      await retrying(() => disk(() => fs.rename(from, to)));
    },
    setModified: (path, milliseconds) => disk(() => fs.utimes(path, new Date(), new Date(milliseconds))),
    remove: (path) => retrying(() => disk(() => fs.unlink(path))),
    makeFolder: (path) => disk(() => fs.mkdir(path)),
    removeFolder: (path) => retrying(() => disk(() => fs.rmdir(path))),
    async syncFile(path) {
      // Only the opening is tried again. After a failed sync the data may be gone.
      const file = await retrying(() => disk(() => fs.open(path, IS_WINDOWS ? "r+" : "r")));
      await disk(() => file.sync().finally(() => file.close()));
    },
    async lock(path, exclusive) {
      const { tryLock } = await import("./node-lock.js");
      const file = await retry(patience, () => disk(() => tryLock(path, exclusive)));
      return () => file.close();
    },
  };
  if (!IS_WINDOWS) {
    host.syncFolder = (path) => using(path, "r", (folder) => folder.sync().catch(unlessUnsyncable));
    host.inspectAccess = (path) => disk(() => inspectAccess(path));
    host.setAccess = (path, rule) => disk(() => setAccess(path, rule));
  }
  return host;
}
