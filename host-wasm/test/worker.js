// A worker that the tests run their code in.
import * as scenekeep from "../dist/index.js";
import * as shared from "./shared.js";

const host = await scenekeep.opfsHost();

/** They are kept for the reason that `opening` in the host gives. */
const filled = [];

/** Browser storage as a test sets it up and looks at it, by the browser's own calls. */
const storage = {
  async fill(folder, files) {
    for (const [path, text] of Object.entries(files)) {
      const steps = `${folder}/${path}`.split("/");
      let handle = await navigator.storage.getDirectory();
      for (const step of steps.slice(0, -1)) handle = await handle.getDirectoryHandle(step, { create: true });
      filled.push(await handle.getFileHandle(steps.at(-1), { create: true }));
      const access = await filled.at(-1).createSyncAccessHandle();
      access.write(new TextEncoder().encode(text));
      access.close();
    }
  },
  /** Each file but the backups and what is in dot-folders. */
  async texts(folder) {
    const texts = {};
    const walk = async (handle, prefix) => {
      for await (const [name, entry] of handle) {
        if (/^\.|\.bak$/.test(name)) continue;
        if (entry.kind === "file") texts[prefix + name] = await (await entry.getFile()).text();
        else await walk(entry, `${prefix}${name}/`);
      }
    };
    await walk(await (await navigator.storage.getDirectory()).getDirectoryHandle(folder), "");
    return texts;
  },
  /** Edits and saves, and stands still before the `stop`th step. It gives "stopped" then, or how many steps the save took. */
  async save(folder, edits, stop) {
    const session = await scenekeep.Session.start(host, { root: folder, autosave: false });
    const client = await scenekeep.Client.connect(session);
    await client.claim();
    await client.call("open", { document: "main.world" });
    await client.call("edit", edits);
    let steps = 0;
    const [stopped, gate] = [Promise.withResolvers(), Promise.withResolvers()];
    gates.set(folder, () => ++steps >= stop && (stopped.resolve("stopped"), gate.promise));
    const saved = client.call("save");
    storage.goOn = () => (gate.resolve(), saved);
    return Promise.race([stopped.promise, saved.then(() => steps)]);
  },
};

// A step is a call of the browser's that changes storage, or the second half of a write.
const gates = new Map();
const top = await navigator.storage.getDirectory();

function intercept({ prototype }, name, changes = () => true) {
  const real = prototype[name];
  prototype[name] = async function (...args) {
    if (gates.size > 0 && changes(...args)) await gates.get((await top.resolve(this))[0])?.();
    return real.apply(this, args);
  };
}

for (const name of ["getFileHandle", "getDirectoryHandle"]) intercept(FileSystemDirectoryHandle, name, (_, it) => it?.create);
intercept(FileSystemDirectoryHandle, "removeEntry");
for (const name of ["move", "createSyncAccessHandle"]) intercept(FileSystemFileHandle, name);
const { write } = host;
host.write = (path, pieces) => write(path, halves(pieces, gates.get(path.split("/")[1])));

async function* halves(pieces, between) {
  for await (const piece of pieces) {
    yield piece.subarray(0, piece.length >> 1);
    await between?.();
    yield piece.subarray(piece.length >> 1);
  }
}

Object.assign(globalThis, { scenekeep, shared, storage });
// Not every browser lets its driver run code in a worker, so the page passes it on.
addEventListener("message", async ({ data: [source, argument], ports: [port] }) => {
  try {
    port.postMessage({ result: await (0, eval)(`(${source})`)(argument) });
  } catch (error) {
    port.postMessage({ failure: `${error}\n${error.stack}` });
  }
});
postMessage("ready");
