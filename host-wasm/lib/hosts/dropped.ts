/** What a user dropped or chose. */
export interface Dropped {
  /** The name of the folder, or of the first file. */
  name: string;
  /** Paths start inside the folder, if there was just one. No file has been read yet. */
  files: Map<string, File>;
}

/** They can be huge, and nothing in a project names them. */
const PASSED_OVER = [".git", ".hg", ".svn"];

async function walk(entry: FileSystemEntry, path: string, found: [string, File][]): Promise<void> {
  if (entry.isFile) {
    found.push([path, await new Promise<File>((done, fail) => (entry as FileSystemFileEntry).file(done, fail))]);
  } else if (!PASSED_OVER.includes(entry.name)) {
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    // A reader returns a folder's entries a hundred or so at a time.
    const next = () => new Promise<FileSystemEntry[]>((done, fail) => reader.readEntries(done, fail));
    for (let some = await next(); some.length > 0; some = await next()) {
      await Promise.all(some.map((inner) => walk(inner, `${path}/${inner.name}`, found)));
    }
  }
}

/**
 * The files of a drop, or of an `<input type="file">`, with `webkitdirectory` or without. Call it during the event: a
 * drop can't be read later.
 *
 * ```ts
 * addEventListener("drop", async (event) => show(await check((await dropped(event.dataTransfer)).files)));
 * ```
 */
export async function dropped(from: DataTransfer | FileList): Promise<Dropped> {
  const entries = "items" in from ? Array.from(from.items, (item) => item.webkitGetAsEntry()).filter((entry) => !!entry) : [];
  const plain = entries.length > 0 ? [] : Array.from("items" in from ? from.files : from);
  const found = plain.map((file): [string, File] => [file.webkitRelativePath || file.name, file]);
  await Promise.all(entries.map((entry) => walk(entry, entry.name, found)));
  found.sort(([a], [b]) => (a < b ? -1 : 1));
  const name = found[0]?.[0].split("/")[0] ?? entries[0]?.name ?? "";
  const skipped = found.every(([path]) => path.startsWith(`${name}/`)) ? name.length + 1 : 0;
  return { name, files: new Map(found.map(([path, file]) => [path.slice(skipped), file])) };
}
