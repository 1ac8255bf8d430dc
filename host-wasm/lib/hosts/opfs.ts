import { slice, toRemote } from "../content.js";
import { type FolderEntry, type Host, HostError, type LockOptions, PATIENCE, retry, steps } from "../host.js";
import { translating, unlessAbsent } from "./failures.js";

// TypeScript's library for pages lacks what only workers have, and `move`.
interface Access {
  write(bytes: Uint8Array, options: { at: number }): number;
  getSize(): number;
  flush(): void;
  close(): void;
}
interface FileHandle extends FileSystemFileHandle {
  createSyncAccessHandle(): Promise<Access>;
  move(folder: FileSystemDirectoryHandle, name: string): Promise<void>;
}

const translated = translating({
  NotFoundError: "notFound",
  TypeMismatchError: "wrongKind",
  InvalidModificationError: "exists",
  NoModificationAllowedError: "busy",
  QuotaExceededError: "noSpace",
  NotAllowedError: "denied",
  SecurityError: "denied",
  TimeoutError: "busy",
  AbortError: "busy",
});

/** A tab that was just closed may hold a file for a moment longer. */
function storage<T>(call: () => Promise<T>): Promise<T> {
  return retry(2000, () => translated(call));
}

let top: FileSystemDirectoryHandle | undefined;

/** The folder that holds `path`, and its name there. The top's name is empty. */
async function place(path: string): Promise<[FileSystemDirectoryHandle, string]> {
  const names = steps(path);
  const name = names.pop() ?? "";
  let folder = (top ??= await storage(() => navigator.storage.getDirectory()));
  for (const step of names) {
    folder = await storage(() => folder.getDirectoryHandle(step)).catch((error: unknown) => {
      throw error instanceof HostError && error.kind === "wrongKind" ? new HostError("notFound") : error;
    });
  }
  return [folder, name];
}

async function fileAt(path: string, create = false): Promise<FileHandle> {
  const [folder, name] = await place(path);
  if (!name) throw new HostError("wrongKind");
  return (await storage(() => folder.getFileHandle(name, { create }))) as FileHandle;
}

async function folderAt(path: string, create = false): Promise<FileSystemDirectoryHandle> {
  const [folder, name] = await place(path);
  return name ? storage(() => folder.getDirectoryHandle(name, { create })) : folder;
}

function entryAt(path: string): Promise<FileHandle | "folder"> {
  return fileAt(path).catch((error: unknown) => {
    if (error instanceof HostError && error.kind === "wrongKind") return "folder";
    throw error;
  });
}

async function vacant(path: string): Promise<void> {
  if (await unlessAbsent(entryAt(path))) throw new HostError("exists");
}

async function remove(path: string): Promise<void> {
  const [folder, name] = await place(path);
  await storage(() => folder.removeEntry(name));
}

/** Chromium never settles `createSyncAccessHandle` if the file's handle is garbage-collected meanwhile. */
const opening = new Set<FileHandle>();

async function accessing(file: FileHandle, use: (access: Access) => Promise<void>): Promise<void> {
  opening.add(file);
  const access = await storage(() => file.createSyncAccessHandle()).finally(() => opening.delete(file));
  await translated(() => use(access)).finally(() => access.close());
}

function add(file: FileHandle, pieces: AsyncIterable<Uint8Array> | Uint8Array[]): Promise<void> {
  return accessing(file, async (access) => {
    let at = access.getSize();
    for await (const piece of pieces) {
      if (access.write(piece, { at }) !== piece.length) throw new HostError("noSpace");
      at += piece.length;
    }
  });
}

/**
 * A host over the origin's private file system. Callers' paths start from `folder`, which is made if need be.
 *
 * It works only in a dedicated worker. From a page, use `openStored`.
 */
export async function opfsHost(folder = "", { patience = PATIENCE }: LockOptions = {}): Promise<Host> {
  const handles = typeof FileSystemFileHandle === "function" ? FileSystemFileHandle.prototype : {};
  if (!("createSyncAccessHandle" in handles && "move" in handles)) {
    throw new Error("browser storage needs a dedicated worker, on https or localhost, in a browser that can move files there");
  }
  const base = steps(folder);
  for (let depth = 1; depth <= base.length; depth++) await folderAt(base.slice(0, depth).join("/"), true);

  return {
    resolve: (path) => `/${[...(path.startsWith("/") ? [] : base), ...steps(path)].join("/")}`,
    async list(path) {
      const handle = await folderAt(path);
      return storage(async () => {
        const entries: FolderEntry[] = [];
        for await (const { name, kind } of handle.values()) entries.push({ name, kind: kind === "file" ? kind : "folder" });
        return entries;
      });
    },
    async inspect(path) {
      const entry = await entryAt(path);
      if (entry === "folder") return { kind: entry, size: 0 };
      const { size, lastModified } = await storage(() => entry.getFile());
      return { kind: "file", size, modified: lastModified, stamp: `${lastModified} ${size}` };
    },
    async read(path, start, end) {
      const file = await fileAt(path);
      return storage(async () => slice(toRemote(await file.getFile(), path), start, end));
    },
    async write(path, pieces) {
      await vacant(path);
      await add(await fileAt(path, true), pieces);
    },
    append: async (path, pieces) => add(await fileAt(path), pieces),
    async rename(from, to, replace) {
      const [file, [target, name]] = [await fileAt(from), await place(to)];
      const there = await unlessAbsent(entryAt(to));
      if (replace ? there === "folder" : there) throw new HostError("exists");
      await storage(() => file.move(target, name));
    },
    remove: (path) => fileAt(path).then(() => remove(path)),
    makeFolder: (path) => vacant(path).then(async () => void (await folderAt(path, true))),
    removeFolder: (path) => folderAt(path).then(() => remove(path)),
    syncFile: async (path) => accessing(await fileAt(path), (access) => Promise.resolve(access.flush())),
    async lock(path, exclusive) {
      await fileAt(path, exclusive);
      const wait = patience > 0 ? { signal: AbortSignal.timeout(patience) } : { ifAvailable: true };
      const options = { mode: exclusive ? "exclusive" : "shared", ...wait } as const;
      return translated(
        () =>
          new Promise((taken, refused) => {
            const hold = (lock: Lock | null) =>
              lock ? new Promise<void>((free) => taken(() => (free(), held))) : refused(new HostError("busy"));
            const held: Promise<void> = navigator.locks.request(`scenekeep:${path}`, options, hold).then(() => {}, refused);
          }),
      );
    },
  };
}
