// The page's end of the worker, and the progress bar.
import { type Problem, ScenekeepError } from "../lib/problem.js";
import type { Progress } from "../lib/protocol.js";
import { bytes, counted, find } from "./dom.js";
import type { FromWorker, Tasks, ToWorker } from "./messages.js";

declare const trustedTypes: { createPolicy(name: string, rules: object): { createScriptURL(url: string): string } } | undefined;

const script = new URL("worker.js", import.meta.url).href;
const policy = typeof trustedTypes === "object" ? trustedTypes.createPolicy("worker", { createScriptURL: () => script }) : undefined;
const worker = new Worker(policy?.createScriptURL(script) ?? script, { type: "module" });

const waiting = new Map<number, { label: string; resolve(result: never): void; reject(error: Error): void }>();
const bar = find<HTMLProgressElement>("#progress");
let serial = 0;
let broken: Problem[] | undefined;

function show(progress?: Progress): void {
  const [current] = waiting.values();
  find("#work").hidden = !current;
  const { stage, done = 0, total = 0 } = progress ?? {};
  const amount = stage === "reading" ? counted(done, "file") : bytes(done);
  find("#doing").textContent = `${current?.label ?? ""}${done > 0 ? ` · ${stage} ${amount}` : "…"}`;
  if (total > 0) bar.value = done / total;
  else bar.removeAttribute("value");
}

function receive(message: FromWorker): void {
  if ("progress" in message) return show(message.progress);
  const task = waiting.get(message.id);
  waiting.delete(message.id);
  show();
  if ("problems" in message) task?.reject(new ScenekeepError(message));
  else task?.resolve(message.result as never);
}

worker.onmessage = ({ data }: MessageEvent<FromWorker>) => receive(data);
worker.onerror = () => {
  broken = [{ code: "io", severity: "error", path: "", pointer: "", message: "the worker stopped", hint: "Reload the page." }];
  for (const id of waiting.keys()) receive({ id, problems: broken });
};

/** Has the worker do a task. If it is cancelled, it fails with the problem `cancelled`. */
export function work<T extends keyof Tasks>(label: string, task: T, ...args: Parameters<Tasks[T]>): Promise<ReturnType<Tasks[T]>> {
  return new Promise((resolve, reject) => {
    const id = ++serial;
    waiting.set(id, { label, resolve, reject });
    show();
    if (broken) receive({ id, problems: broken });
    else worker.postMessage({ id, task, args } satisfies ToWorker);
  });
}

export function cancelWork(): void {
  for (const id of waiting.keys()) worker.postMessage({ cancel: id } satisfies ToWorker);
}
