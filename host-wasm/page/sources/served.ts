// Files from the page's own server: the sample, and the project of `scenekeep-preview DIR`.
import { fetched } from "../../lib/content.js";
import type { Listing } from "../../lib/preview/listing.js";
import { errorProblem, type Problem, ScenekeepError } from "../../lib/problem.js";
import type { Activity } from "../activity.js";
import { FileChanged, type Source, type SourceFile } from "./source.js";

/** Files up to this size are kept between reloads, until there are `MOST_KEPT` bytes of them. */
const LARGEST_KEPT = 8 << 20;
const MOST_KEPT = 256 << 20;

const encoded = (path: string): string => path.split("/").map(encodeURIComponent).join("/");

async function get(url: string, init: RequestInit): Promise<Response> {
  return fetch(url, init).catch(() => {
    throw new ScenekeepError({ problems: [errorProblem("io", "the preview’s server does not answer", "Start it again.")] });
  });
}

export async function sampleSource({ signal }: Activity): Promise<Source> {
  const listing = (await (await get("sample.json", { signal })).json()) as { path: string; size: number }[];
  const file = (path: string, size: number): SourceFile => {
    const content = fetched(`sample/${encoded(path)}`, size);
    return { size, stamp: "", read: async (start, end) => content.read(start, end) };
  };
  return { name: "Sample", kind: "folder", files: new Map(listing.map(({ path, size }) => [path, file(path, size)])), notes: [] };
}

function servedFile({ path, size, stamp }: Listing["files"][number], isKept: boolean): SourceFile {
  const read = async (start: number, end: number): Promise<Uint8Array> => {
    const response = await get(`project/${encoded(path)}`, { headers: { "If-Match": `"${stamp}"`, Range: `bytes=${start}-${end - 1}` } });
    if (response.status === 404 || response.status === 412) throw new FileChanged(path);
    if (!response.ok) throw new Error(await response.text());
    const bytes = await response.arrayBuffer().catch(() => undefined);
    if (bytes?.byteLength !== end - start) throw new FileChanged(path);
    return new Uint8Array(bytes);
  };
  let whole: Uint8Array | undefined;
  return { size, stamp, read: isKept ? async (start, end) => (whole ??= await read(0, size)).subarray(start, end) : read };
}

export async function servedSource({ signal }: Activity, earlier?: Source): Promise<Source> {
  const listing = (await (await get("project.json", { signal })).json()) as Listing;
  const files = new Map<string, SourceFile>();
  let kept = 0;
  for (const entry of listing.files) {
    const known = earlier?.files.get(entry.path);
    const isKept = entry.size <= LARGEST_KEPT && (kept += entry.size) <= MOST_KEPT;
    files.set(entry.path, known?.stamp === entry.stamp ? known : servedFile(entry, isKept));
  }
  for (const folder of listing.ignoredByGodot) files.set(`${folder}.gdignore`, { size: 0, stamp: "", read: async () => new Uint8Array() });
  const note = ({ path, reason }: Listing["withheld"][number]): Problem => ({
    ...errorProblem("not-carried", `${reason}, so it is not served`, "If the project needs it, put a readable copy in its place.", path),
    severity: "note",
  });
  const source: Source = { name: listing.name, kind: "served", files, notes: listing.withheld.map(note) };
  return Object.assign(source, { reread: (activity: Activity) => servedSource(activity, source) });
}

/** Calls `changed` whenever the served project may have changed, and `connected` when the server comes or goes. */
export function watchServer(changed: () => void, connected: (isConnected: boolean) => void): void {
  let events: EventSource | undefined;
  // A browser has six connections to a server for all its tabs, so a tab that nobody sees gives its own back.
  const follow = (): void => {
    events?.close();
    if (document.hidden) return;
    events = new EventSource("changes");
    events.onopen = () => (connected(true), changed());
    events.onmessage = changed;
    events.onerror = () => connected(false);
  };
  document.addEventListener("visibilitychange", follow);
  follow();
}
