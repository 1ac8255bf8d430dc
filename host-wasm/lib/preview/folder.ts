// The files of a project that may be served, and notice of changes to them.
import { createHash } from "node:crypto";
import { type BigIntStats, type FSWatcher, lstatSync, readdirSync, realpathSync, watch } from "node:fs";
import { basename, isAbsolute, join, relative, sep } from "node:path";

import type { Listing } from "./listing.js";

/** A burst of changes has ended after this many milliseconds without one. */
const QUIET = 80;
/** A burst that goes on is announced this often. A folder that can't be watched is read as often. */
const LONGEST_WAIT = 1000;
/** Elsewhere Node imitates this by watching each file, and so loses one that an editor replaces. */
const WATCHES_TREES = process.platform === "win32" || process.platform === "darwin";

const isHidden = (path: string): boolean => path.split(sep).some((step) => step.startsWith("."));

export function stampOf({ dev, ino, size, mtimeNs, ctimeNs }: BigIntStats): string {
  return createHash("sha256").update([dev, ino, size, mtimeNs, ctimeNs].join()).digest("hex").slice(0, 16);
}

export class WatchedFolder {
  /** Each is called when the listing has changed. */
  readonly listeners = new Set<() => void>();
  readonly #root: string;
  #files = new Map<string, { location: string; stamp: string }>();
  #text = "";
  #watchers: FSWatcher[] = [];
  #timer: NodeJS.Timeout | undefined;
  #burstStart: number | undefined;

  /** `root` is absolute, and has no link in it. */
  constructor(root: string) {
    this.#root = root;
    this.list();
  }

  /** Where a listed file is. Nothing else is served, so no request can name another file. */
  find(path: string): { location: string; stamp: string } | undefined {
    return this.#files.get(path);
  }

  /** Reads the folder again, and returns its `Listing` as JSON. */
  list(): string {
    clearTimeout(this.#timer);
    this.#burstStart = undefined;
    // A folder may have been replaced by another of its name, so every watcher is renewed.
    const old = this.#watchers;
    this.#watchers = [];
    this.#files = new Map();
    const listing: Listing = { name: basename(this.#root), files: [], ignoredByGodot: [], withheld: [] };
    const folders = [""];
    for (const folder of folders) {
      for (const name of this.#watchAndRead(folder, listing)) {
        if (name === ".gdignore") listing.ignoredByGodot.push(folder);
        if (!isHidden(name)) this.#add(folder + name, listing, folders);
      }
    }
    for (const watcher of old) watcher.close();
    const before = this.#text;
    this.#text = JSON.stringify(listing);
    if (this.#text !== before) for (const listener of this.listeners) listener();
    return this.#text;
  }

  /** The watch comes first, so that no file arrives unseen between the two. */
  #watchAndRead(folder: string, listing: Listing): string[] {
    const location = join(this.#root, folder);
    try {
      if (folder === "" || !WATCHES_TREES) {
        const watcher = watch(location, { recursive: WATCHES_TREES }, (_, name) => {
          if (!name || !isHidden(name) || name.endsWith(".gdignore") || name === basename(location)) this.#changed();
        });
        this.#watchers.push(watcher.on("error", () => this.#changed()));
      }
    } catch {
      this.#listAfter(LONGEST_WAIT);
    }
    try {
      return readdirSync(location).sort();
    } catch {
      listing.withheld.push({ path: folder, reason: "this folder can't be read" });
      return [];
    }
  }

  #add(path: string, listing: Listing, folders: string[]): void {
    const withhold = (reason: string): void => void listing.withheld.push({ path, reason });
    let location = join(this.#root, path);
    try {
      let found = lstatSync(location, { bigint: true });
      if (found.isDirectory()) return void folders.push(`${path}/`);
      if (found.isSymbolicLink()) {
        location = realpathSync.native(location);
        const target = relative(this.#root, location);
        if (isAbsolute(target) || isHidden(target)) return withhold("this link leads out of the project, or to a hidden file");
        found = lstatSync(location, { bigint: true });
        if (found.isDirectory()) return withhold("this is a link to a folder");
      }
      if (!found.isFile()) return;
      const stamp = stampOf(found);
      this.#files.set(path, { location, stamp });
      listing.files.push({ path, size: Number(found.size), stamp });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") withhold("this file can't be read");
    }
  }

  #changed(): void {
    this.#burstStart ??= performance.now();
    this.#listAfter(Math.min(QUIET, this.#burstStart + LONGEST_WAIT - performance.now()));
  }

  #listAfter(milliseconds: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.list(), Math.max(0, milliseconds));
  }
}
