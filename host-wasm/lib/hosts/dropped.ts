/** What a user dropped or chose. */
export interface Dropped {
  /** The name of the folder, or of the first file. */
  name: string;
  /** Paths start inside the folder, if there was just one. No file has been read yet. */
  files: Map<string, File>;
}

/** How to follow and stop the listing of a large folder. */
export interface DropOptions {
  /** Aborting it rejects with the signal's reason. */
  signal?: AbortSignal;
  onProgress?: (filesFound: number) => void;
}

/** They can be huge, and nothing in a project names them. */
const PASSED_OVER = [".git", ".hg", ".svn"];
/** More requests at once would keep the page from its events. */
const BATCH = 50;

const isFolder = (entry: FileSystemEntry): entry is FileSystemDirectoryEntry => entry.isDirectory;

/** A reader returns a folder's entries a hundred or so at a time. */
async function* entriesIn(folder: FileSystemDirectoryEntry): AsyncIterable<FileSystemEntry[]> {
  const reader = folder.createReader();
  const next = () => new Promise<FileSystemEntry[]>((done, fail) => reader.readEntries(done, fail));
  for (let some = await next(); some.length > 0; some = await next()) yield some;
}

function named(found: [string, File][], otherwise = ""): Dropped {
  found.sort(([a], [b]) => (a < b ? -1 : 1));
  const name = found[0]?.[0].split("/")[0] ?? otherwise;
  const skipped = found.every(([path]) => path.startsWith(`${name}/`)) ? name.length + 1 : 0;
  return { name, files: new Map(found.map(([path, file]) => [path.slice(skipped), file])) };
}

/** @internal The entries of a drop. Unlike the drop, they can be read later, and more than once. */
export function entriesOf(from: DataTransfer | FileList): FileSystemEntry[] {
  return "items" in from ? Array.from(from.items, (item) => item.webkitGetAsEntry()).filter((entry) => !!entry) : [];
}

/** @internal The files that are at and below `entries` now. */
export async function readEntries(entries: FileSystemEntry[], { signal, onProgress }: DropOptions): Promise<Dropped> {
  const found: [string, File][] = [];
  const folders: [string, AsyncIterable<FileSystemEntry[]> | FileSystemEntry[][]][] = [["", [entries]]];
  const add = async (prefix: string, entry: FileSystemEntry): Promise<void> => {
    const path = prefix + entry.name;
    if (!isFolder(entry)) found.push([path, await new Promise<File>((done, fail) => (entry as FileSystemFileEntry).file(done, fail))]);
    else if (!PASSED_OVER.includes(entry.name)) folders.push([`${path}/`, entriesIn(entry)]);
  };
  for (const [prefix, contents] of folders) {
    for await (const some of contents) {
      for (let at = 0; at < some.length; at += BATCH) {
        await Promise.all(some.slice(at, at + BATCH).map((entry) => add(prefix, entry)));
        signal?.throwIfAborted();
        onProgress?.(found.length);
      }
    }
  }
  return named(found, entries[0]?.name);
}

/**
 * The files of a drop, or of an `<input type="file">`, with `webkitdirectory` or without. Call it during the event: a
 * drop can't be read later.
 *
 * ```ts
 * addEventListener("drop", async (event) => show(await check((await dropped(event.dataTransfer)).files)));
 * ```
 */
export async function dropped(from: DataTransfer | FileList, options: DropOptions = {}): Promise<Dropped> {
  const entries = entriesOf(from);
  if (entries.length > 0) return readEntries(entries, options);
  return named(Array.from("items" in from ? from.files : from, (file) => [file.webkitRelativePath || file.name, file]));
}
