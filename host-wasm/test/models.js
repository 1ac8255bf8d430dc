// Small models and projects for the preview's tests.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { scratch } from "./fixtures.js";

const dataUri = (type, bytes) => `data:${type};base64,${Buffer.from(bytes).toString("base64")}`;

/** A new folder with these files. An object stands for its JSON. */
export function folderOf(files) {
  const folder = scratch();
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  }
  return folder;
}

/** A glTF of one square that faces the camera. */
export function square(material, more = {}) {
  const numbers = Float32Array.of(-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0, 0, 1, 1, 1, 0, 0, 1, 0);
  return {
    asset: { version: "2.0" },
    scene: 0,
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0, TEXCOORD_0: 1 }, mode: 5, material: 0 }] }],
    materials: [material],
    accessors: [
      { bufferView: 0, componentType: 5126, count: 4, type: "VEC3", min: [-1, -1, 0], max: [1, 1, 0] },
      { bufferView: 1, componentType: 5126, count: 4, type: "VEC2" },
    ],
    bufferViews: [{ buffer: 0, byteLength: 48 }, { buffer: 0, byteOffset: 48, byteLength: 32 }],
    buffers: [{ byteLength: 80, uri: dataUri("application/octet-stream", numbers.buffer) }],
    ...more,
  };
}

export const coloured = (...colour) => square({ pbrMetallicRoughness: { baseColorFactor: [...colour, 1], metallicFactor: 0 } });

export function textured(type, bytes) {
  const basis = type === "image/ktx2" ? ["KHR_texture_basisu"] : undefined;
  return square(
    { pbrMetallicRoughness: { baseColorTexture: { index: 0 }, metallicFactor: 0 } },
    {
      textures: [basis ? { extensions: { KHR_texture_basisu: { source: 0 } } } : { source: 0 }],
      images: [{ name: "paint", mimeType: type, uri: dataUri(type, bytes) }],
      extensionsUsed: basis,
      extensionsRequired: basis,
    },
  );
}

/** A KTX2 of one UASTC block, in that format's mode for a single colour. */
export function solidKtx2(red, green, blue) {
  const file = Buffer.alloc(176);
  file.write("ab4b5458203230bb0d0a1a0a", "hex");
  const header = [0, 1, 4, 4, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0, 0, 0];
  const level = [160, 0, 16, 0, 16, 0];
  const descriptor = [44, 0, 2 | (40 << 16), 166 | (1 << 8) | (2 << 16), 3 | (3 << 8), 16, 0, 127 << 16, 0, 0, 0xffffffff];
  [...header, ...level, ...descriptor].forEach((word, at) => file.writeUInt32LE(word, 12 + 4 * at));
  file.writeBigUInt64LE([red, green, blue, 255].reduce((bits, value, at) => bits | (BigInt(value) << BigInt(5 + 8 * at)), 0x17n), 160);
  return file;
}

/** A project whose level places each of `assets`, in rows. */
export function level(assets) {
  const place = (asset, at) => ({
    id: `e${at}`,
    components: { transform: { translation: [3 * (at % 100), 0, 3 * Math.floor(at / 100)] }, mesh: { asset } },
  });
  return {
    "scenekeep.json": { format: "scenekeep.project", version: 1, name: "Yard", defaultLevel: "main.world" },
    "main.world": { format: "scenekeep.world", version: 1, id: "1f3c4e4b-111a-4005-a514-2dc66d9d8b88", name: "Main", entities: assets.map(place) },
  };
}
