import * as full from "../pkg/full.js";
import * as minimal from "../pkg/scenekeep.js";

/** A WebAssembly module, or where it is. */
export type ModuleSource = URL | string | Response | BufferSource | WebAssembly.Module;

/** Where each module is. */
export interface Locations {
  /** `scenekeep.wasm`. */
  minimal?: ModuleSource;
  /** `full.wasm`. */
  full?: ModuleSource;
}

/** @internal What both modules have. */
export type Bindings = Pick<typeof minimal, "Session" | "Sha256">;

const loading = new Map<unknown, Promise<void>>();
let locations: Locations = {};
let panic: string | undefined;

function readable(url: URL): ModuleSource {
  // Node can't fetch a file, and an import of its modules would trouble bundlers.
  const node = typeof process === "object" && url.protocol === "file:" ? process : undefined;
  return node ? node.getBuiltinModule("node:fs").readFileSync(url) : url;
}

function once(bindings: typeof minimal | typeof full, source: () => ModuleSource): Promise<void> {
  const start = async (): Promise<void> => {
    const module = source();
    // The other way asks whether it is a Response, which has Node load all of its `fetch`. Browsers allow only that one.
    if (typeof process === "object" && ArrayBuffer.isView(module)) bindings.initSync({ module });
    else await bindings.default({ module_or_path: module });
    bindings.start((message) => (panic = message));
  };
  const started = loading.get(bindings) ?? start();
  loading.set(bindings, started);
  started.catch(() => loading.delete(bindings));
  return started;
}

/** Says where the modules are, if they are not beside this package. Each is loaded when it is first needed. */
export function locate(given: Locations): void {
  locations = { ...locations, ...given };
}

/** @internal */
export async function bindings(isMinimal: boolean): Promise<Bindings> {
  await (isMinimal
    ? once(minimal, () => locations.minimal ?? readable(new URL("../pkg/scenekeep_bg.wasm", import.meta.url)))
    : once(full, () => locations.full ?? readable(new URL("../pkg/full_bg.wasm", import.meta.url))));
  return isMinimal ? minimal : full;
}

/** @internal Why the module trapped. Running out of memory is the one trap that leaves no message. */
export function explainTrap(thrown: unknown): string {
  const why = panic;
  panic = undefined;
  if (why) return `a bug stopped Scenekeep: ${why}`;
  return `Scenekeep stopped (${String(thrown)}), perhaps because WebAssembly's 4 GiB of memory ran out`;
}
