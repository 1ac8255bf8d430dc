// A treemap of where the bytes go: in the files that ship, or inside the converted scene.
import { bytes, counted, find, make, visible } from "../dom.js";
import type { Part, Scene, Shipment } from "../messages.js";
import { showFile } from "./shipped.js";
import { type Rectangle, squarify } from "./squarify.js";

const GROUPS: [string, RegExp][] = [
  ["Models", /\.(glb|gltf|obj|mtl|fbx|b3d|x|3ds|dae|blend|mesh)$/i],
  ["Textures", /\.(png|jpe?g|webp|avif|ktx2?|dds|tga|bmp|exr|hdr|svg|gif)$/i],
  ["Sound", /\.(wav|ogg|mp3|flac|opus)$/i],
  ["Code", /\.(lua|gd|cs|js|ts|py|glsl|hlsl|wgsl|gdshader(inc)?)$/i],
  ["Documents", /\.(world|prefab|material|appearance|physics|particles|animset|shader|sound|terrain|json|t?scn|t?res|godot|tm[xj]|ts[xj]|ldtk)$/i],
];
/** The map's shape, which the style sheet keeps at any width. */
const AREA = { x: 0, y: 0, width: 100, height: 100 };
/** Parts below this share of the whole are one tile in their group. */
const SMALLEST = 1 / 400;

const map = find("#treemap");
const caption = find("#caption");
let shown: { shipment?: Shipment; scene?: Scene } = {};

const total = (parts: { size: number }[]): number => parts.reduce((sum, part) => sum + part.size, 0);
const bySize = (a: { size: number }, b: { size: number }): number => b.size - a.size;
const percent = (share: number): string => (share < 0.01 ? "under 1%" : `${Math.round(100 * share)}%`);

function fileParts({ files }: Shipment): Part[] {
  const buffers = new Set(files.filter((file) => /\.gltf$/i.test(file.path)).flatMap((file) => file.dependencies));
  const groupOf = (path: string): string => GROUPS.find(([, suffix]) => suffix.test(path))?.[0] ?? (buffers.has(path) ? "Models" : "Other");
  return files.map(({ path, size }) => ({ group: groupOf(path), name: path, size }));
}

function grouped(parts: Part[]): { group: string; size: number; members: Part[] }[] {
  const groups = [...new Set(parts.map((part) => part.group))].map((group) => parts.filter((part) => part.group === group));
  return groups.map((members) => ({ group: members[0]?.group ?? "", size: total(members), members })).sort(bySize);
}

function tile(part: Part, { x, y, width, height }: Rectangle, whole: number, isFile: boolean): HTMLElement {
  const label = make("span", "", make("span", "", isFile ? part.name.replace(/^.*\//, "") : part.name), make("small", "", bytes(part.size)));
  const button = make("button", "tile", label);
  const description = visible(`${part.name} · ${bytes(part.size)} · ${percent(part.size / whole)}`);
  Object.assign(button, { ariaLabel: description, tabIndex: -1 }).dataset.group = part.group;
  Object.assign(button.style, { left: `${x}%`, top: `${y}%`, width: `${width}%`, height: `${height}%` });
  button.onfocus = button.onpointerenter = () => (caption.textContent = description);
  if (isFile) button.onclick = () => showFile(part.name);
  return button;
}

function drawMap(): void {
  const isOfFiles = find<HTMLInputElement>('#measured [value="files"]').checked;
  const all = isOfFiles ? shown.shipment && fileParts(shown.shipment) : shown.scene?.parts;
  const groups = grouped((all ?? []).filter((part) => part.size > 0));
  const whole = total(groups);
  const tiles = squarify(groups, AREA).flatMap(([{ group, members }, area]) => {
    const small = members.filter((part) => part.size < whole * SMALLEST);
    const name = counted(small.length, isOfFiles ? "smaller file" : "smaller part");
    const rest = small.length > 1 ? { group, name, size: total(small) } : undefined;
    const parts = rest ? [...members.filter((part) => part.size >= whole * SMALLEST), rest] : members;
    return squarify(parts.sort(bySize), area).map(([part, place]) => tile(part, place, whole, isOfFiles && part !== rest));
  });
  const hadFocus = map.contains(document.activeElement);
  map.replaceChildren(...tiles);
  map.hidden = tiles.length === 0;
  tiles[0]?.setAttribute("tabindex", "0");
  if (hadFocus) tiles[0]?.focus({ preventScroll: true });
  caption.textContent = tiles.length > 0 ? `${bytes(whole)} in all` : "There is nothing to measure yet.";
  const key = ({ group, size }: { group: string; size: number }): HTMLElement => {
    const item = make("li", "", make("span", "", group), make("span", "size", percent(size / whole)), make("span", "size", bytes(size)));
    item.dataset.group = group;
    return item;
  };
  find("#legend").replaceChildren(...groups.map(key));
}

/** With no `format`, there is no scene to look into. */
export function showSizes(shipment: Shipment | undefined, scene: Scene | undefined, format: string | undefined): void {
  find("#measured").hidden = !format;
  find('#measured [value="scene"] + span').textContent = `Inside the ${format}`;
  if (!format) find<HTMLInputElement>('#measured [value="files"]').checked = true;
  if (shipment === shown.shipment && scene === shown.scene) return;
  shown = { shipment, scene };
  drawMap();
}

find("#measured").onchange = drawMap;
map.onkeydown = (event) => {
  const { previousElementSibling: previous, nextElementSibling: next } = event.target as HTMLElement;
  const moves = { ArrowLeft: previous, ArrowUp: previous, ArrowRight: next, ArrowDown: next, Home: map.firstElementChild, End: map.lastElementChild };
  const to = (moves as Record<string, Element | null>)[event.key];
  if (!(to instanceof HTMLElement)) return;
  event.preventDefault();
  map.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
  Object.assign(to, { tabIndex: 0 }).focus();
};
