import { type Content, fetched, type Remote, slice, toRemote } from "../content.js";
import { type FolderEntry, type Host, HostError, type LockOptions, type Metadata, type Slice } from "../host.js";
import { PATIENCE, retry, steps } from "../host.js";

/** Files by their paths, with `/` between the steps: a `Map`, or any list of pairs. */
export type FileMap = Iterable<readonly [string, Content]>;

type Folder = Map<string, Folder | Leaf>;
interface Leaf {
  /** Appending adds a piece, so nothing is copied until it is read. */
  pieces: Remote[];
  size: number;
  stamp: number;
  modified: number;
}

/**
 * A host over a map of files, which it never changes: what is written stays in the host. Names are case-sensitive.
 *
 * ```ts
 * const host = new MemoryHost([["scripts/main.lua", "return {}"]]);
 * host.set("models/gate.glb", await response.blob());
 * ```
 */
export class MemoryHost implements Host {
  readonly renamesFolders = true;
  readonly #top: Folder = new Map();
  /** How many share each lock, or -1 if one holds it alone. */
  readonly #holders = new Map<string, number>();
  readonly #patience: number;
  #writes = 0;

  constructor(files: FileMap = [], { patience = PATIENCE }: LockOptions = {}) {
    this.#patience = patience;
    for (const [path, content] of files) this.set(path, content);
  }

  /** Makes or replaces a file, and the folders above it. */
  set(path: string, content: Content): void {
    const names = steps(path);
    const name = names.pop();
    if (name === undefined || [...names, name].includes("..")) throw new TypeError(`\`${path}\` is no path of a file`);
    let folder = this.#top;
    for (const step of names) {
      const next = folder.get(step) ?? new Map<string, Folder | Leaf>();
      if (!(next instanceof Map)) throw new TypeError(`\`${path}\` lies in \`${step}\`, which is a file`);
      folder.set(step, next);
      folder = next;
    }
    if (folder.get(name) instanceof Map) throw new TypeError(`\`${path}\` is a folder already`);
    folder.set(name, this.#leaf([toRemote(content, path)]));
  }

  /** A file's bytes. */
  async get(path: string): Promise<Uint8Array> {
    return (await this.read(path, 0, Infinity)).bytes;
  }

  /** The path from `folder` of every file below it. */
  paths(folder = ""): string[] {
    return this.list(folder).flatMap(({ name, kind }) =>
      kind === "file" ? [name] : this.paths(`${folder}/${name}`).map((path) => `${name}/${path}`),
    );
  }

  list(path: string): FolderEntry[] {
    return Array.from(this.#folder(path), ([name, node]) => ({ name, kind: node instanceof Map ? "folder" : "file" }));
  }

  inspect(path: string): Metadata {
    const node = this.#node(path);
    if (node instanceof Map) return { kind: "folder", size: 0 };
    return { kind: "file", size: node.size, stamp: String(node.stamp), modified: node.modified };
  }

  async read(path: string, start: number, end: number): Promise<Slice> {
    const { pieces, size } = this.#file(path);
    if (pieces.length === 1 && pieces[0]) return slice(pieces[0], start, end);
    const bytes = new Uint8Array(Math.max(0, Math.min(end, size) - start));
    let at = 0;
    for (const piece of pieces) {
      const from = Math.max(start, at);
      if (from < Math.min(end, at + piece.size)) bytes.set((await slice(piece, from - at, end - at)).bytes, from - start);
      at += piece.size;
    }
    return { bytes, size };
  }

  async write(path: string, pieces: AsyncIterable<Uint8Array>): Promise<void> {
    const held: Remote[] = [];
    // A piece may be a view of another file, which its owner is free to change.
    for await (const piece of pieces) held.push(toRemote(new Uint8Array(piece), path));
    this.#put(path, this.#leaf(held));
  }

  append(path: string, pieces: Uint8Array[]): void {
    const leaf = this.#file(path);
    Object.assign(leaf, this.#leaf(leaf.pieces.concat(pieces.map((piece) => toRemote(piece, path)))));
  }

  rename(from: string, to: string, replace: boolean): void {
    const node = this.#node(from);
    if (from === to) return;
    this.#put(to, node, replace && !(node instanceof Map));
    this.#take(from);
  }

  setModified(path: string, milliseconds: number): void {
    this.#file(path).modified = milliseconds;
  }

  remove(path: string): void {
    this.#file(path);
    this.#take(path);
  }

  makeFolder(path: string): void {
    this.#put(path, new Map());
  }

  removeFolder(path: string): void {
    if (this.#folder(path).size > 0) throw new HostError("exists");
    this.#take(path);
  }

  syncFile(path: string): void {
    this.#file(path);
  }

  lock(path: string, exclusive: boolean): Promise<() => void> {
    const change = exclusive ? -1 : 1;
    const holders = (): number => this.#holders.get(path) ?? 0;
    return retry(this.#patience, () => {
      if (exclusive ? holders() !== 0 : holders() < 0) throw new HostError("busy");
      const [folder, name] = this.#place(path);
      if (exclusive && !folder.has(name)) this.#put(path, this.#leaf([]));
      this.#file(path);
      this.#holders.set(path, holders() + change);
      return () => void this.#holders.set(path, holders() - change);
    });
  }

  #leaf(pieces: Remote[]): Leaf {
    const size = pieces.reduce((sum, piece) => sum + piece.size, 0);
    return { pieces, size, stamp: ++this.#writes, modified: 0 };
  }

  #node(path: string): Folder | Leaf {
    let node: Folder | Leaf | undefined = this.#top;
    for (const step of steps(path)) node = node instanceof Map ? node.get(step) : undefined;
    if (!node) throw new HostError("notFound");
    return node;
  }

  #file(path: string): Leaf {
    const node = this.#node(path);
    if (node instanceof Map) throw new HostError("wrongKind");
    return node;
  }

  #folder(path: string): Folder {
    const node = this.#node(path);
    if (node instanceof Map) return node;
    throw new HostError("wrongKind");
  }

  #place(path: string): [Folder, string] {
    const names = steps(path);
    const name = names.pop();
    const folder = this.#node(names.join("/"));
    if (name === undefined) throw new HostError("exists");
    if (folder instanceof Map) return [folder, name];
    throw new HostError("notFound");
  }

  #put(path: string, node: Folder | Leaf, replace = false): void {
    const [folder, name] = this.#place(path);
    if (replace ? folder.get(name) instanceof Map : folder.has(name)) throw new HostError("exists");
    folder.set(name, node);
  }

  #take(path: string): void {
    const [folder, name] = this.#place(path);
    folder.delete(name);
  }
}

/**
 * A host over the files below a URL, each fetched when it is read. HTTP can't list a folder, so `files` does: an
 * export's `manifest.files` will do. What is written stays in memory.
 */
export function fetchHost(base: URL | string, files: Iterable<{ path: string; size: number }>, init?: RequestInit): MemoryHost {
  const url = (path: string): string => `${String(base).replace(/\/$/, "")}/${steps(path).map(encodeURIComponent).join("/")}`;
  return new MemoryHost(Array.from(files, ({ path, size }) => [path, fetched(url(path), size, init)]));
}
