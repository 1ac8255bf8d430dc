// The page's end of the worker. The core can't be interrupted within a step, so work is stopped by ending the worker.
import { errorProblem, ScenekeepError } from "../lib/problem.js";
import type { Activity } from "./activity.js";
import type { FromWorker, Results, Subject, ToWorker } from "./messages.js";

declare const trustedTypes: { createPolicy(name: string, rules: object): unknown } | undefined;

const script = new URL("worker.js", import.meta.url).href;
// three.js starts its decoders from blobs. No rule lets a string become markup.
const createScriptURL = (url: string): string | null => (url === script || url.startsWith(`blob:${location.origin}/`) ? url : null);
if (typeof trustedTypes === "object") trustedTypes.createPolicy("default", { createScriptURL });

let idle: Worker | undefined = new Worker(script, { type: "module" });
idle.onerror = () => (idle = undefined);

export interface Job<T> {
  task: T;
  /** What the user is told is going on. */
  label: string;
  subject: Subject;
  /** A `ScenekeepError` ends the task. Any other failure becomes a problem of that file. */
  read(path: string, start: number, end: number): Promise<Uint8Array>;
}

/** Has a worker do a task. */
export async function work<T extends keyof Results>(activity: Activity, { task, label, subject, read }: Job<T>): Promise<Results[T]> {
  activity.signal.throwIfAborted();
  activity.report(label);
  const worker = idle ?? new Worker(script, { type: "module" });
  idle = undefined;
  const post = (message: ToWorker, transfer: Transferable[] = []): void => worker.postMessage(message, transfer);
  const answer = new Promise<Results[T]>((resolve, reject) => {
    worker.onerror = () => reject(new ScenekeepError({ problems: [errorProblem("io", "the page’s worker stopped", "Reload the page.")] }));
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if ("progress" in data) return activity.report(label, data.progress);
      if ("result" in data) return resolve(data.result as Results[T]);
      if ("problems" in data) return reject(new ScenekeepError(data));
      read(data.path, data.start, data.end).then(
        (part) => {
          const bytes = part.slice();
          post({ read: data.read, bytes }, [bytes.buffer]);
        },
        (error: Error) => (error instanceof ScenekeepError ? reject(error) : post({ read: data.read, failure: error.message })),
      );
    };
    post({ task, subject });
  });
  try {
    const result = await activity.wait(answer);
    idle = worker;
    return result;
  } catch (error) {
    worker.terminate();
    throw error;
  }
}
