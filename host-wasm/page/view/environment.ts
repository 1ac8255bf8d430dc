// What shiny things reflect: a sky above and ground below. Metal would be black with nothing.
import { CompressedCubeTexture, LinearFilter, LinearMipmapLinearFilter, RGBAFormat, type Texture } from "three";

const SKY = [235, 243, 255];
const GROUND = [96, 88, 76];
/** Each mip level's side, and how far the horizon is smeared in it. Rougher surfaces read smaller levels. */
const LEVELS = [[32, 0.06], [16, 0.25], [8, 0.6], [4, 1]] as const;

function level(face: number, side: number, blur: number): { data: Uint8Array; width: number; height: number } {
  const data = new Uint8Array(4 * side * side);
  for (let texel = 0; texel < side * side; texel++) {
    const [across, down] = [((texel % side) * 2 + 1) / side - 1, (Math.floor(texel / side) * 2 + 1) / side - 1];
    // The faces are +X, -X, +Y, -Y, +Z and -Z.
    const height = (face === 2 ? 1 : face === 3 ? -1 : -down) / Math.hypot(1, across, down);
    const share = Math.min(1, Math.max(0, 0.5 + height / (2 * blur)));
    data.set([...GROUND.map((ground, channel) => ground + share * ((SKY[channel] ?? 0) - ground)), 255], 4 * texel);
  }
  return { data, width: side, height: side };
}

/** It is filtered already, since having three.js do that freezes a page for seconds where there is no GPU. */
export function environment(): Texture {
  const [[side]] = LEVELS;
  const faces = [0, 1, 2, 3, 4, 5].map((face) => ({ width: side, height: side, mipmaps: LEVELS.map(([side, blur]) => level(face, side, blur)) }));
  const settings = { isPMREMTexture: true, minFilter: LinearMipmapLinearFilter, magFilter: LinearFilter, needsUpdate: true };
  return Object.assign(new CompressedCubeTexture(faces, RGBAFormat as never), settings);
}
