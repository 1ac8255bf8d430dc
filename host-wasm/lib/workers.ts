// The live protocol between a page and a worker. Each connection is a MessageChannel of its own.
import type { Awaitable } from "./host.js";
import { errorProblem, type Problem, problemsOf } from "./problem.js";
import type { Connection, Connector, Receiver } from "./session.js";

type FromWorker = { text: string; attachments: Uint8Array[] } | { ended: Problem[] };

const CONNECT = "scenekeep.connect";

/** In a worker: lets its page connect to `session`. Call it before the worker's first `await`, or a page could be missed. */
export function serveSession(session: Awaitable<Connector>): void {
  const ready = Promise.resolve(session);
  // Each client is told of a failure when it connects.
  ready.catch(() => undefined);
  addEventListener("message", ({ data, ports: [port] }: MessageEvent<unknown>) => {
    if (data !== CONNECT || !port) return;
    const post = (message: FromWorker, transfer: Transferable[] = []): void => port.postMessage(message, transfer);
    const join = (connector: Connector): void => {
      const connection = connector.connect({
        message: (text, attachments) => post({ text, attachments }, attachments.map((bytes) => bytes.buffer)),
        end: (ended) => post({ ended }),
      });
      port.onmessage = ({ data: text }: MessageEvent<string | null>) => (text === null ? connection.close() : connection.send(text));
    };
    ready.then(join).catch((error: unknown) => post({ ended: problemsOf(error, "Reload the page, or use another browser.") }));
  });
}

/** In a page: the session of a worker that calls {@link serveSession}. */
export class WorkerSession implements Connector {
  readonly #worker: Worker;
  readonly #ends = new Set<(problems: Problem[]) => void>();
  #stopped: Problem[] | undefined;

  constructor(worker: Worker) {
    this.#worker = worker;
    worker.addEventListener("error", (event) => {
      // An ErrorEvent is something that a running worker threw. A plain one means that it never started.
      if (event instanceof ErrorEvent) return;
      this.#stop("the worker could not be loaded", "Check that its script is served, and that the page's policy allows it.");
    });
  }

  connect(receiver: Receiver): Connection {
    const { port1: port, port2: theirs } = new MessageChannel();
    const end = (problems: Problem[]): void => {
      this.#ends.delete(end);
      port.close();
      receiver.end(problems);
    };
    this.#ends.add(end);
    port.onmessage = ({ data }: MessageEvent<FromWorker>) =>
      "ended" in data ? end(data.ended) : receiver.message(data.text, data.attachments);
    this.#worker.postMessage(CONNECT, [theirs]);
    if (this.#stopped) queueMicrotask(() => end(this.#stopped ?? []));
    return { send: (text) => port.postMessage(text), close: () => port.postMessage(null) };
  }

  /** Ends the worker at once, as closing the page would. Close its clients first, which saves or fails. */
  terminate(): void {
    this.#worker.terminate();
    this.#stop("the worker was ended", "Start another.");
  }

  #stop(message: string, hint: string): void {
    this.#stopped = [errorProblem("io", message, hint)];
    for (const end of this.#ends) end(this.#stopped);
  }
}
