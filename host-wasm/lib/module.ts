// Finding and starting a WebAssembly module.
//
// A module's URL is written `new URL("scenekeep/NAME", import.meta.url)`. A browser and Node take that as a path, which leads
// into dist/scenekeep. Vite moves this code away from there, and takes it as one of the package's exports.

/** A WebAssembly module, or where it is. */
export type ModuleSource = URL | string | Response | BufferSource | WebAssembly.Module;

/** Where each module is. */
export interface Locations {
  /** `scenekeep.wasm`, which only reads packages. */
  minimal?: ModuleSource;
  /** `full.wasm`, which has the tools and sessions. */
  full?: ModuleSource;
}

/** What wasm-bindgen makes for every module. */
interface Glue {
  initSync(options: { module: ArrayBufferView }): unknown;
  default(options: { module_or_path: ModuleSource }): Promise<unknown>;
}

const loading = new Map<unknown, Promise<void>>();
/** @internal */
export let locations: Locations = {};

/** @internal */
export function readable(url: URL): ModuleSource {
  // Node can't fetch a file, and an import of its modules would trouble bundlers.
  const node = typeof process === "object" && url.protocol === "file:" ? process : undefined;
  return node ? node.getBuiltinModule("node:fs").readFileSync(url) : url;
}

/** @internal Starts a module, unless that has begun. */
export function once(bindings: Glue, source: () => ModuleSource, setUp?: () => void): Promise<void> {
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
