// The module that has the tools and sessions. It is large, so what only reads packages must not import this file.
import * as full from "../pkg/full.js";
import { locations, type ModuleSource, once, readable } from "./module.js";

/** @internal */
export type Bindings = typeof full;

let panic: string | undefined;

/** @internal Loads the module. */
export async function bindings(): Promise<Bindings> {
  const source = (): ModuleSource => locations.full ?? readable(new URL("scenekeep/full.wasm", import.meta.url));
  await once(full, source, () => full.start((message) => (panic = message)));
  return full;
}

/** @internal Why the module trapped. Running out of memory is the one trap that leaves no message. */
export function explainTrap(thrown: unknown): string {
  const why = panic;
  panic = undefined;
  if (why) return `a bug stopped Scenekeep: ${why}`;
  return `Scenekeep stopped (${String(thrown)}), perhaps because WebAssembly's 4 GiB of memory ran out`;
}
