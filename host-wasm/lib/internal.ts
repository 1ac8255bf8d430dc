// For the tests of hosts. With all of the index in it, the bundler need not split these two off.
export * from "./index.js";
/** @internal */
export { bindings } from "./tools-module.js";
export { Performer } from "./wire.js";
