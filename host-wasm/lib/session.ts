import type { Session as Core } from "../pkg/full.js";
import { type Host, resolveOn } from "./host.js";
import { type Bindings, bindings, explainTrap } from "./tools-module.js";
import { errorProblem, type Problem, ScenekeepError } from "./problem.js";
import { type Mount, type Parcel, Performer } from "./wire.js";

/** The client's end of a connection. */
export interface Receiver {
  /** One message of the live protocol, with the buffers that it names. */
  message(text: string, attachments: Uint8Array[]): void;
  /** Nothing more will come. There are problems if the connection broke. */
  end(problems: Problem[]): void;
}

/** The session's end of a connection. */
export interface Connection {
  send(text: string): void;
  /** Ends it, once what was sent is answered. */
  close(): void;
}

/** Whatever a `Client` can connect to: a session here, one in a worker, or your own pipe to `scenekeep serve`. */
export interface Connector {
  connect(receiver: Receiver): Connection;
}

/** What can be chosen about a session. */
export interface SessionOptions {
  /** The project's folder. By default it is where the host's paths start. */
  root?: string;
  /** Whether edits are saved by themselves. It is on by default. */
  autosave?: boolean;
  /** @internal A folder for outputs, which is then the root. */
  mount?: Mount;
}

/** How often an open workspace is looked after, in milliseconds. */
const POLL = 500;
/** A host that answers at once would otherwise keep out events, such as a request to cancel, for a whole job. */
const TURN = 50;

/**
 * Runs the live protocol for one project, on this thread.
 *
 * ```ts
 * const session = await Session.start(nodeHost("game"));
 * const client = await Client.connect(session);
 * await client.claim();
 * await client.call("open", { document: "levels/main.world" });
 * ```
 */
export class Session implements Connector {
  readonly #core: Core;
  readonly #performer: Performer;
  readonly #receivers = new Map<number, Receiver>();
  #working: Promise<void> | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** Set once it is closed or broken. */
  #ended: Problem[] | undefined;

  private constructor(module: Bindings, host: Host, { root = "", autosave = true, mount }: SessionOptions) {
    this.#core = new module.Session(mount?.folder ?? resolveOn(host, root), autosave);
    this.#performer = new Performer(host, () => new module.Sha256(), mount);
  }

  /** A session with no document open. */
  static async start(host: Host, options: SessionOptions = {}): Promise<Session> {
    return new Session(await bindings(), host, options);
  }

  connect(receiver: Receiver): Connection {
    if (this.#ended) throw new Error("the session is closed");
    const client = this.#core.connect();
    this.#receivers.set(client, receiver);
    return { send: (text) => this.#tell(() => this.#core.receive(client, text)), close: () => this.#disconnect(client) };
  }

  /** Says that something else may have changed these paths from the root. With none, it may have been anything. */
  changed(paths: Iterable<string> = [""]): void {
    for (const path of paths) this.#tell(() => this.#core.changed(path));
  }

  /**
   * Disconnects every client, lets autosave save, and frees the session. If anything is unsaved even then, it fails
   * and the session stays as it is, unless you say to `discard` that.
   */
  async close({ discard = false } = {}): Promise<void> {
    for (const client of this.#receivers.keys()) this.#disconnect(client);
    while (this.#working) await this.#working;
    if (this.#ended) return;
    const [unsaved, causes] = JSON.parse(this.#core.unsaved()) as [string[], Problem[]];
    if (unsaved.length > 0 && !discard) {
      const hint = "Connect again and save it, or close with `discard`.";
      const problems = unsaved.map((path) => errorProblem("conflict", "it is not saved", hint, path));
      throw new ScenekeepError({ problems: [...problems, ...causes] });
    }
    this.#end([]);
    this.#core.free();
  }

  #disconnect(client: number): void {
    if (this.#receivers.has(client)) this.#tell(() => this.#core.disconnect(client));
  }

  #tell(action: () => void): void {
    if (this.#ended) return;
    try {
      action();
    } catch (error) {
      return this.#break(error);
    }
    this.#wake();
  }

  #wake(): void {
    this.#working ??= Promise.resolve()
      .then(() => this.#work())
      .catch((error: unknown) => this.#break(error));
  }

  async #work(): Promise<void> {
    let turn = performance.now();
    const entropy = (): Uint8Array => crypto.getRandomValues(new Uint8Array(16));
    while (!this.#ended && this.#core.work(Date.now(), entropy(), performance.now())) {
      for (let batch; (batch = this.#core.requests()); ) {
        this.#deliver();
        if (performance.now() - turn > TURN) {
          await new Promise((resolve) => (typeof setImmediate === "function" ? setImmediate(resolve) : setTimeout(resolve)));
          turn = performance.now();
        }
        const [text, ...buffers] = await this.#performer.perform(batch as Parcel);
        this.#core.resume(text, buffers);
      }
      await this.#performer.release();
      this.#deliver();
    }
    this.#working = undefined;
    if (this.#ended) return;
    this.#deliver();
    for (const [client, receiver] of this.#receivers) {
      if (this.#core.isConnected(client)) continue;
      queueMicrotask(() => receiver.end([]));
      this.#receivers.delete(client);
    }
    clearTimeout(this.#timer);
    if (this.#core.isOpen()) this.#timer = setTimeout(() => this.#wake(), POLL);
  }

  /** A receiver runs in a task of its own, so that nothing it throws or sends can disturb a job. */
  #deliver(): void {
    for (const [client, [text, ...attachments]] of this.#core.messages()) {
      const receiver = this.#receivers.get(client);
      queueMicrotask(() => receiver?.message(text, attachments));
    }
  }

  #break(error: unknown): void {
    this.#working = undefined;
    void this.#performer.release();
    this.#end([errorProblem("internal", explainTrap(error), "What was saved is safe. Start a new session.")]);
  }

  #end(problems: Problem[]): void {
    this.#ended = problems;
    clearTimeout(this.#timer);
    for (const receiver of this.#receivers.values()) queueMicrotask(() => receiver.end(problems));
    this.#receivers.clear();
  }
}
