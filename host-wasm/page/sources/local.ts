// Files that were dropped, or chosen in a dialog.
import { type Dropped, dropped, entriesOf, readEntries } from "../../lib/hosts/dropped.js";
import type { Activity } from "../activity.js";
import { FileChanged, type Source, type SourceFile } from "./source.js";

function localFile(path: string, file: File): SourceFile {
  const { size, lastModified } = file;
  const read = async (start: number, end: number): Promise<Uint8Array> => {
    // A slice stops at the old size. Only a read of the whole shows that a file has grown, in a browser that allows the read.
    const part = end - start === size ? file : file.slice(start, end);
    const bytes = await part.arrayBuffer().catch(() => undefined);
    if (bytes?.byteLength !== end - start) throw new FileChanged(path);
    return new Uint8Array(bytes);
  };
  return { size, stamp: `${size} ${lastModified}`, read };
}

async function toSource({ name, files: found }: Dropped, activity: Activity): Promise<Source> {
  const files = new Map<string, SourceFile>();
  // Asking for a file's size waits for the disk.
  for (const [path, file] of found) {
    files.set(path, localFile(path, file));
    if (files.size % 50 === 0) activity.report("Opening", { stage: "reading", done: files.size, total: found.size });
    await activity.pause();
  }
  return { name, kind: found.has(name) ? "files" : "folder", files, notes: [] };
}

/** Call it during the event, since a drop can't be read later. It returns the function that opens the files. */
export function localSource(from: DataTransfer | FileList): (activity: Activity) => Promise<Source> {
  const entries = entriesOf(from);
  if (entries.length === 0) {
    const chosen = dropped(from);
    return async (activity) => toSource(await chosen, activity);
  }
  const reread = async (activity: Activity): Promise<Source> => {
    const onProgress = (done: number): void => activity.report("Opening", { stage: "reading", done, total: 0 });
    return { ...(await toSource(await readEntries(entries, { signal: activity.signal, onProgress }), activity)), reread };
  };
  return reread;
}
