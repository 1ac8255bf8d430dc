// The worker's end: it runs one task at a time, over files that the page reads for it.
import { HostError, locate, MemoryHost, type Remote } from "../lib/index.js";
import { problemsOf } from "../lib/problem.js";
import type { FromWorker, ToWorker } from "./messages.js";
import { tasks } from "./tasks.js";

const reads = new Map<number, { resolve(bytes: Uint8Array): void; reject(error: Error): void }>();
let serial = 0;

const post = (message: FromWorker, transfer: Transferable[] = []): void => postMessage(message, { transfer });

function onPage(path: string, size: number): Remote {
  const read = (start: number, end: number): Promise<Uint8Array> =>
    new Promise((resolve, reject) => {
      reads.set(++serial, { resolve, reject });
      post({ read: serial, path, start, end });
    });
  return { size, read };
}

locate({ full: new URL("full.wasm", import.meta.url) });

addEventListener("message", async ({ data }: MessageEvent<ToWorker>) => {
  if ("read" in data) {
    if (data.bytes) reads.get(data.read)?.resolve(data.bytes);
    else reads.get(data.read)?.reject(new HostError("other", data.failure));
    return void reads.delete(data.read);
  }
  try {
    const { subject, task } = data;
    const host = new MemoryHost(Array.from(subject.sizes, ([path, size]) => [path, onPage(path, size)]));
    const result = await tasks[task](host, subject, { root: subject.folder ?? "", onProgress: (progress) => post({ progress }) });
    post({ result }, Object.values(result).flatMap((value) => (value instanceof Uint8Array ? [value.buffer] : [])));
  } catch (error) {
    post({ problems: problemsOf(error, "Try again.") });
  }
});
