// The figures under the view: what the scene costs, and with a target what it cost before.
import { bytes, find, make } from "../dom.js";
import type { Scene } from "../messages.js";

const number = (count: number): string => count.toLocaleString("en");

function figure(label: string, value: string, ...remarks: (Node | string)[]): HTMLElement {
  return make("div", "", make("dt", "", label), make("dd", "", make("strong", "", value), make("small", "", ...remarks)));
}

function comparison(label: string, before: number, after: number, format: (amount: number) => string): HTMLElement {
  if (before === after) return figure(label, format(after), "unchanged");
  const percent = before > 0 ? Math.max(after > 0 ? -99 : -100, Math.round((100 * (after - before)) / before)) : 0;
  const change = make("b", after < before ? "good" : "warning", percent === 0 ? "" : `${percent < 0 ? "−" : "+"}${Math.abs(percent)}%`);
  return figure(label, format(after), `was ${format(before)} `, change);
}

export function showCosts(scene: Scene | undefined, format: string, isCooked: boolean): void {
  const { before, after } = scene?.report ?? {};
  const { packaged } = scene ?? {};
  const stored = packaged ?? scene?.report;
  const figures = [
    [packaged ? "Package size" : `${format} size`, stored?.before.bytes, packaged?.after.bytes ?? (scene?.size || undefined), bytes],
    ["Draw calls", before?.drawCalls, after?.drawCalls, number],
    ["Triangles", before?.triangles, after?.triangles, number],
    ["GPU memory", stored?.before.gpuMemory, stored?.after.gpuMemory, bytes],
  ] as const;
  const cells = figures.map(([label, old, now, inWords]) => {
    if (now === undefined) return figure(label, "–");
    return isCooked && old !== undefined ? comparison(label, old, now, inWords) : figure(label, inWords(now));
  });
  find("#costs").replaceChildren(...cells);
}
