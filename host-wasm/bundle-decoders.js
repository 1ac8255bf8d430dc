// Copies three.js's decoders for Draco and Basis into the preview.
import { cpSync, readFileSync, writeFileSync } from "node:fs";

const LIBS = "node_modules/three/examples/jsm/libs";

/**
 * Emscripten's bindings in the Basis transcoder make two kinds of function from strings, which the page's policy
 * forbids. These do the same with closures, from the variables that are in scope where each is made.
 */
const WITHOUT_EVAL = {
  // JavaScript calls C++.
  "newFunc(Function,args)(...closureArgs)": `function (...given) {
    const destructors = needsDestructorStack ? [] : null;
    const [types, values] = isClassMethodFunc ? [argTypes.slice(1), [this, ...given]] : [argTypes.slice(2), given];
    const wired = types.map((type, at) => type.toWireType(destructors, values[at]));
    const result = cppInvokerFunc(cppTargetFunc, ...wired);
    if (destructors) runDestructors(destructors);
    else types.forEach((type, at) => type.destructorFunction?.(wired[at]));
    return returns ? argTypes[0].fromWireType(result) : undefined;
  }`,
  // C++ calls JavaScript.
  "newFunc(Function,params)(...args)": `function (receiver, callee, destructors, pointer) {
    const values = kind === 0 ? [receiver] : [];
    for (const type of types) {
      values.push(type.readValueFromPointer(pointer));
      pointer += type.argPackAdvance;
    }
    const result = kind === 1 ? new callee(...values) : callee.call(...values);
    return retType.isVoid ? undefined : emval_returnValue(retType, destructors, result);
  }`,
};

export function copyDecoders(folder) {
  for (const path of ["draco/gltf/draco_wasm_wrapper.js", "draco/gltf/draco_decoder.wasm", "basis/basis_transcoder.wasm"]) {
    cpSync(`${LIBS}/${path}`, `${folder}/${path.split("/").at(-1)}`);
  }
  let transcoder = readFileSync(`${LIBS}/basis/basis_transcoder.js`, "utf8");
  for (const [evaluated, closure] of Object.entries(WITHOUT_EVAL)) {
    if (!transcoder.includes(evaluated)) throw new Error(`this version of the Basis transcoder has no ${evaluated}`);
    transcoder = transcoder.replace(evaluated, () => closure);
  }
  writeFileSync(`${folder}/basis_transcoder.js`, `// Changed by Scenekeep to need no eval.\n${transcoder}`);
  cpSync("../LICENSE-APACHE", `${folder}/LICENSE.txt`);
}
