import * as full from "../pkg/full.js";
import * as minimal from "../pkg/scenekeep.js";

/** A WebAssembly module, or where it is. */
export type ModuleSource = URL | string | Response | BufferSource | WebAssembly.Module;

/** Where each module is. */
export interface Locations {
  /** `scenekeep.wasm`, which only reads packages. */
  minimal?: ModuleSource;
  /** `full.wasm`, which has the tools and sessions. */
  full?: ModuleSource;
}

/** @internal */
export type Bindings = typeof full;

const loading = new Map<unknown, Promise<void>>();
let locations: Locations = {};
let panic: string | undefined;

function readable(url: URL): ModuleSource {
  // Node can't fetch a file, and an import of its modules would trouble bundlers.
  const node = typeof process === "object" && url.protocol === "file:" ? process : undefined;
  return node ? node.getBuiltinModule("node:fs").readFileSync(url) : url;
}

function once(bindings: typeof minimal | typeof full, source: () => ModuleSource, setUp?: () => void): Promise<void> {
  const start = async (): Promise<void> => {
    const module = source();
    // The other way asks whether it is a Response, which has Node load all of its `fetch`. Browsers allow only that one.
    if (typeof process === "object" && ArrayBuffer.isView(module)) bindings.initSync({ module });
    else await bindings.default({ module_or_path: module });
    setUp?.();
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

/** @internal Loads the module that has the tools. */
export async function bindings(): Promise<Bindings> {
  const source = (): ModuleSource => locations.full ?? readable(new URL("../pkg/full_bg.wasm", import.meta.url));
  await once(full, source, () => full.start((message) => (panic = message)));
  return full;
}

/** @internal Loads the module that reads packages. */
export function loadPackageReader(): Promise<void> {
  return once(minimal, () => locations.minimal ?? readable(new URL("../pkg/scenekeep_bg.wasm", import.meta.url)));
}

/** @internal Why the module trapped. Running out of memory is the one trap that leaves no message. */
export function explainTrap(thrown: unknown): string {
  const why = panic;
  panic = undefined;
  if (why) return `a bug stopped Scenekeep: ${why}`;
  return `Scenekeep stopped (${String(thrown)}), perhaps because WebAssembly's 4 GiB of memory ran out`;
}
