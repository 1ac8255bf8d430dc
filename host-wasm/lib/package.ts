import * as reader from "../pkg/scenekeep.js";
import { type Content, type Remote, slice, toRemote } from "./content.js";
import { locations, once, readable } from "./module.js";
import { errorProblem, type Problem, problemsOf, ScenekeepError } from "./problem.js";
import type { PackageEntry, Result } from "./protocol.js";

/** What can be chosen about opening a package. */
export interface PackageOptions {
  /** Its patches, oldest first. */
  patches?: Content[];
  /** What problems call the package, and then each patch. */
  names?: string[];
  /** Other values for the limits, by their keys. Lower them for a package that you don't trust. */
  limits?: Record<string, number>;
}

/** A range of a file, which is cut short at its end. */
export interface ReadOptions {
  start?: number;
  end?: number;
}

/** The module throws a problem as JSON. */
function refusal(thrown: unknown): ScenekeepError {
  const hint = "Check that the package can be read, and try again.";
  return new ScenekeepError({ problems: typeof thrown === "string" ? [JSON.parse(thrown) as Problem] : problemsOf(thrown, hint) });
}

/**
 * A package and its patches. Only the index and what you read are fetched, and every byte is checked.
 *
 * ```ts
 * const game = await Package.open(fetched("game.skpack", size), { patches: [patch] });
 * const level = await game.read("levels/main.world");
 * ```
 */
export class Package {
  /** The virtual folder that the paths lie in: `/`, or such as `/Game/`. */
  readonly prefix: string;
  /** Identifies the build. */
  readonly build: string;
  /** Sorted by path. */
  readonly entries: PackageEntry[];
  readonly #layers: Remote[];
  #stack: reader.Stack | undefined;

  private constructor(stack: reader.Stack, layers: Remote[]) {
    ({ prefix: this.prefix, build: this.build, entries: this.entries } = JSON.parse(stack.list() ?? "{}") as Result<"ls">);
    this.#stack = stack;
    this.#layers = layers;
  }

  /** Opens a full package. */
  static async open(full: Content, { patches = [], names = [], limits = {} }: PackageOptions = {}): Promise<Package> {
    const name = (at: number): string => names[at] ?? (at === 0 ? "the package" : `patch ${at}`);
    const layers = [full, ...patches].map((content, at) => toRemote(content, name(at)));
    await once(reader, () => locations.minimal ?? readable(new URL("scenekeep/scenekeep.wasm", import.meta.url)));
    const stack = new reader.Stack();
    try {
      for (const [key, most] of Object.entries(limits)) stack.limit(key, most);
      for (const [at, layer] of layers.entries()) {
        stack.open(name(at));
        for (let needs; (needs = stack.needs()); ) {
          stack.give((await slice(layer, needs[0] ?? 0, needs[1] ?? 0)).bytes, layer.size);
        }
      }
      return new Package(stack, layers);
    } catch (error) {
      stack.free();
      throw refusal(error);
    }
  }

  /** A file, with or without the prefix, or a range of it. */
  async read(path: string, { start = 0, end = Infinity }: ReadOptions = {}): Promise<Uint8Array> {
    let reading;
    try {
      reading = this.#stack?.reading(path, start, end);
      if (!reading) throw new ScenekeepError({ problems: [errorProblem("io", "the package is closed", "Open it again.")] });
      const needs = reading.needs();
      const fetching = Array.from({ length: needs.length / 3 }, async (_, at) => {
        const [layer = 0, from = 0, to = 0] = needs.subarray(at * 3);
        return (await slice(this.#layers[layer] as Remote, from, to)).bytes;
      });
      return reading.finish(await Promise.all(fetching));
    } catch (error) {
      throw refusal(error);
    } finally {
      reading?.free();
    }
  }

  /** Frees the index now, and not when this object is collected. */
  close(): void {
    this.#stack?.free();
    this.#stack = undefined;
  }
}
