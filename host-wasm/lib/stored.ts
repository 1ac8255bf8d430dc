// Apart from `workers.ts`, because the worker imports that, and a bundler refuses a worker that starts itself.
import type { LockOptions } from "./host.js";
import { WorkerSession } from "./workers.js";

export interface StoredOptions extends LockOptions {
  /** Whether edits are saved by themselves. It is on by default. */
  autosave?: boolean;
}

/**
 * In a page: a session for the project in `folder` of the origin's private file system, run by a worker of its own. It
 * asks the browser not to clear that storage when space is short.
 */
export function openStored(folder: string, options: StoredOptions = {}): WorkerSession {
  void (navigator.storage as StorageManager | undefined)?.persist().catch(() => false);
  const worker = new Worker(new URL("scenekeep/stored-worker.js", import.meta.url), { type: "module" });
  worker.postMessage({ folder, ...options });
  return new WorkerSession(worker);
}
