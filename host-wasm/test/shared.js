// What runs both in Node and in a browser.
import { fetched, MemoryHost } from "../dist/index.js";
import * as scenekeep from "../dist/index.js";
import { bindings, Performer } from "../dist/internal.js";

export async function sha256(bytes) {
  return Array.from(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** The hashes of a project's GLB, manifest, zip and package. */
export async function products(files) {
  return {
    glb: await sha256((await scenekeep.convert(files, "levels/main.world", { to: "glb" })).files.get("scene.glb")),
    manifest: await sha256(new TextEncoder().encode((await scenekeep.collect(files)).text)),
    zip: await sha256((await scenekeep.exportZip(files)).content),
    package: await sha256((await scenekeep.pack(files)).content),
  };
}

/** Makes the function that serves one line of the conformance suite: a batch with its buffers in base64, or `null`. */
export async function conformer(host) {
  const { Sha256 } = await bindings();
  const performer = new Performer(host, () => new Sha256());
  const decode = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const encode = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return async (line) => {
    const batch = JSON.parse(line);
    if (!batch) return performer.release().then(() => "[]");
    const [text, ...buffers] = await performer.perform([batch[0], ...batch.slice(1).map(decode)]);
    return JSON.stringify([text, ...buffers.map(encode)]);
  };
}

/** A host of a caller's own, which keeps what is written on a server. */
export class UploadingHost extends MemoryHost {
  constructor(origin) {
    super();
    this.origin = origin;
  }

  async write(path, pieces) {
    await super.write(path, pieces);
    const [url, body] = [`${this.origin}/uploads/${crypto.randomUUID()}`, await this.get(path)];
    await fetch(url, { method: "PUT", body });
    this.set(path, fetched(url, body.length));
  }
}

/** A host whose files are Blobs, as those of a drop are. */
export class BlobHost extends MemoryHost {
  async write(path, pieces) {
    await super.write(path, pieces);
    this.set(path, new File([await this.get(path)], "dropped"));
  }
}

/** An envelope of these changes. */
export const edit = (...changes) => ({ edits: { protocol: "scenekeep.edit", version: 1, operation: "edit", changes } });
export const rename = (path, value) => ({ path, patch: [{ op: "add", path: "/name", value }] });
