// The one thing that the page is busy with: its progress, and stopping it.
import type { Progress } from "../lib/protocol.js";
import { bytes, counted, find } from "./dom.js";

/** How many milliseconds the page may work before it lets events in. */
const SLICE = 30;

const bar = find<HTMLProgressElement>("#progress");
let current: Activity | undefined;

/** Starting one stops the one before. */
export class Activity {
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  #sliceStart = performance.now();

  private constructor() {}

  static start(): Activity {
    current?.cancel();
    current = new Activity();
    document.body.ariaBusy = "true";
    find("#work").hidden = false;
    return current;
  }

  static get current(): Activity | undefined {
    return current;
  }

  cancel(): void {
    this.#controller.abort();
  }

  end(): void {
    current = undefined;
    document.body.ariaBusy = "false";
    find("#work").hidden = true;
  }

  report(label: string, progress?: Progress): void {
    if (this.signal.aborted) return;
    const { stage, done = 0, total = 0 } = progress ?? {};
    const amount = stage === "reading" ? counted(done, "file") : stage === "encoding" ? `${Math.floor((100 * done) / (total || 1))}%` : bytes(done);
    // Only the label is announced, since the amount changes too often to be read out.
    if (find("#doing").textContent !== label) find("#doing").textContent = label;
    find("#amount").textContent = done > 0 ? `${stage} ${amount}` : "";
    if (total > 0) bar.value = done / total;
    else bar.removeAttribute("value");
  }

  /** Await it often in long work on the page's own thread. It lets events in, and throws once the work is stopped. */
  async pause(): Promise<void> {
    if (performance.now() - this.#sliceStart > SLICE) {
      // A timer would be slowed to one a second in a hidden tab.
      const { port1, port2 } = new MessageChannel();
      await new Promise((resolve) => ((port1.onmessage = resolve), port2.postMessage(null)));
      port1.close();
      this.#sliceStart = performance.now();
    }
    this.signal.throwIfAborted();
  }

  /** Waits for something that can't be stopped, but no longer than this goes on. */
  async wait<T>(promise: Promise<T>): Promise<T> {
    const result = await new Promise<T>((resolve, reject) => {
      const stop = (): void => reject(this.signal.reason as Error);
      this.signal.addEventListener("abort", stop);
      promise.then(resolve, reject).finally(() => this.signal.removeEventListener("abort", stop));
      if (this.signal.aborted) stop();
    });
    this.signal.throwIfAborted();
    return result;
  }
}
