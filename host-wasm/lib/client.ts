import type { Awaitable } from "./host.js";
import { parse, stringify } from "./json.js";
import { errorProblem, type Outcome, type Problem, problemsOf, ScenekeepError } from "./problem.js";
import type { Greeting, Method, Notifications, Params, Progress, Result, Review } from "./protocol.js";
import type { Connection, Connector } from "./session.js";

/** What can be chosen about a client. */
export interface ConnectOptions {
  /** For other clients to see. */
  name?: string;
}

/** What can be chosen about one request. */
export interface CallOptions {
  /** Aborting cancels the work, which cleans up and fails with the problem `cancelled`. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

/** Looks at a save before it is written. An error among the problems is a veto, and so is throwing. */
export type Validator = (review: Review) => Awaitable<(Partial<Problem> & { message: string })[]>;

interface Message {
  id?: number | string | null;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; data: Outcome };
}

interface Pending extends CallOptions {
  resolve(result: unknown): void;
  reject(error: Error): void;
}

/**
 * One client of the live protocol. A request that is rejected or fails is a {@link ScenekeepError}.
 *
 * ```ts
 * const client = await Client.connect(openStored("game"), { name: "Level Smith" });
 * client.on("status", ({ status }) => show(status));
 * await client.claim();
 * await client.call("open", { document: "levels/main.world" });
 * ```
 */
export class Client {
  readonly #connection: Connection;
  readonly #pending = new Map<unknown, Pending>();
  readonly #listeners = new Set<{ method: string; listener: (params: never) => void }>();
  readonly #ended: Promise<void>;
  #greeting!: Greeting;
  #refusal: ScenekeepError | undefined;
  #claim: string | undefined;
  #validator: Validator | undefined;
  #serial = 0;

  private constructor(connector: Connector) {
    let ended = (): void => {};
    this.#ended = new Promise((resolve) => (ended = resolve));
    this.#connection = connector.connect({
      message: (text, attachments) => this.#receive(parse(text) as Message, attachments),
      end: (problems) => {
        const refusal = this.#refuse(problems);
        for (const pending of this.#pending.values()) pending.reject(refusal);
        ended();
      },
    });
  }

  /** Connects and shakes hands. */
  static async connect(connector: Connector, { name }: ConnectOptions = {}): Promise<Client> {
    const client = new Client(connector);
    try {
      client.#greeting = await client.call("hello", { protocol: 2, name });
    } catch (error) {
      await client.close();
      throw error;
    }
    return client;
  }

  /** What the handshake said of the project and the server. */
  get greeting(): Greeting {
    return this.#greeting;
  }

  /** Takes the claim to edit. Later calls carry it, until `release`. */
  async claim(validator?: Validator): Promise<void> {
    this.#validator = validator;
    await this.call("claim", { validate: validator !== undefined });
  }

  /** Makes a request. A file in the result has its content as `content`. */
  call<M extends Method>(method: M, params: Params<M>, options?: CallOptions): Promise<Result<M>>;
  /** Makes a request that needs no parameters. */
  call<M extends Method>(method: object extends Params<M> ? M : never): Promise<Result<M>>;
  /** Makes a request that has no types here. */
  call<M extends string>(method: Exclude<M, Method>, params?: object, options?: CallOptions): Promise<Outcome>;
  async call(method: string, params: object = {}, { signal, onProgress }: CallOptions = {}): Promise<unknown> {
    if (this.#refusal) throw this.#refusal;
    const id = ++this.#serial;
    const cancel = (): void => this.#send({ id: ++this.#serial, method: "cancel", params: { id } });
    try {
      const result = await new Promise((resolve, reject) => {
        this.#pending.set(id, { resolve, reject, onProgress });
        this.#send({ id, method, params: { claim: this.#claim, progress: onProgress && true, ...params } });
        if (signal?.aborted) cancel();
        signal?.addEventListener("abort", cancel);
      });
      if (method === "claim" || method === "release") this.#claim = (result as { claim?: string }).claim;
      return result;
    } finally {
      this.#pending.delete(id);
      signal?.removeEventListener("abort", cancel);
    }
  }

  /** Listens for a notification, and returns the function that stops it. */
  on<N extends keyof Notifications>(method: N, listener: (params: Notifications[N]) => void): () => void {
    const entry = { method, listener };
    this.#listeners.add(entry);
    return () => void this.#listeners.delete(entry);
  }

  /**
   * Disconnects, once what was sent is answered. If this client has the claim, autosave saves first, and if anything
   * is unsaved even then it fails and stays connected. With `force` it leaves that work to the session.
   */
  async close({ force = false } = {}): Promise<void> {
    if (this.#claim && !this.#refusal && !force) {
      const { unsaved } = await this.call("flush");
      const problems = unsaved.map((path) => errorProblem("conflict", "it is not saved", "Save it, or close with `force`.", path));
      if (problems.length > 0) throw new ScenekeepError({ problems });
    }
    if (!this.#refusal) this.#connection.close();
    this.#refuse([]);
    return this.#ended;
  }

  #refuse(problems: Problem[]): ScenekeepError {
    const closed = errorProblem("io", "the connection is closed", "Connect again.");
    return (this.#refusal = new ScenekeepError({ problems: problems.length > 0 ? problems : [closed] }));
  }

  #send(message: Message): void {
    this.#connection.send(stringify({ jsonrpc: "2.0", ...message }));
  }

  #receive({ id, method, params, result, error }: Message, attachments: Uint8Array[]): void {
    if (method === "validate") {
      void this.#validate(params as Review).then((problems) => this.#send({ id, result: { problems } }));
    } else if (method === "progress") {
      const { id: request, ...progress } = params as Progress & { id: number };
      this.#pending.get(request)?.onProgress?.(progress);
    } else if (method) {
      for (const entry of this.#listeners) if (entry.method === method) entry.listener(params as never);
    } else if (error) {
      this.#pending.get(id)?.reject(new ScenekeepError(error.data, error.code));
    } else {
      this.#pending.get(id)?.resolve(withContent(result, attachments));
    }
  }

  async #validate(review: Review): Promise<object[]> {
    try {
      return (await this.#validator?.(review)) ?? [];
    } catch (error) {
      return problemsOf(error, "Fix the editor's validator.");
    }
  }
}

/** Gives the result, and each of its files, the bytes that came beside it or in it. */
function withContent(result: unknown, attachments: Uint8Array[]): unknown {
  const { file: only, files } = result as { file?: unknown; files?: unknown };
  for (const item of [result].concat(only ?? [], Array.isArray(files) ? files : [])) {
    const file = item as { attachment?: number; bytes?: unknown; content?: Uint8Array };
    if (file.attachment !== undefined) file.content = attachments[file.attachment];
    else if (typeof file.bytes === "string") file.content = Uint8Array.from(atob(file.bytes), (letter) => letter.charCodeAt(0));
  }
  return result;
}
