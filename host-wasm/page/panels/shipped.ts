// The files that would ship, and why each is there.
import { appendRows, bytes, find, make } from "../dom.js";
import type { Shipment, ShippedFile } from "../messages.js";
import { showTab } from "./tabs.js";

const SHOWN_USERS = 5;
const filter = find<HTMLInputElement>("#filter");
const order = find<HTMLSelectElement>("#order");
const rows = find("#rows");
/** The rows that the user has opened. They stay open through a reload. */
const opened = new Set<string>();
let listed: { shipment: Shipment; reasons: Reasons } | undefined;

class Reasons {
  /** For each file that a root reaches, the one before it on a shortest way there. */
  readonly #before = new Map<string, string | undefined>();
  readonly #users = new Map<string, string[]>();

  constructor({ roots, files }: Shipment) {
    const needs = new Map(files.map((file) => [file.path, file.dependencies]));
    for (const root of roots) this.#before.set(root, undefined);
    for (const path of this.#before.keys()) {
      for (const needed of needs.get(path) ?? []) if (!this.#before.has(needed)) this.#before.set(needed, path);
    }
    for (const [path, dependencies] of needs) {
      for (const needed of dependencies) {
        if (!this.#users.get(needed)?.push(path)) this.#users.set(needed, [path]);
      }
    }
  }

  explain(path: string): HTMLElement {
    const chain = [path];
    for (let user = this.#before.get(path); user !== undefined; user = this.#before.get(user)) chain.unshift(user);
    const why = make("div", "why");
    if (chain.length > 1) {
      why.append(make("p", "", "It ships because each of these names the next:"));
      why.append(make("ol", "", ...chain.map((step) => make("li", "", step))));
    } else {
      const listed = "The export plan or the project lists it, or it belongs beside a file that ships.";
      why.append(make("p", "", this.#before.has(path) ? "The export starts from it." : listed));
    }
    const others = (this.#users.get(path) ?? []).filter((user) => user !== chain.at(-2));
    const rest = others.length > SHOWN_USERS ? ` and ${others.length - SHOWN_USERS} more` : "";
    if (others.length > 0) why.append(make("p", "", `Also used by ${others.slice(0, SHOWN_USERS).join(", ")}${rest}.`));
    return why;
  }
}

function row({ path, size }: ShippedFile, largest: number, reasons: Reasons): HTMLElement {
  const cut = path.lastIndexOf("/") + 1;
  const name = make("span", "path", make("span", "folder", path.slice(0, cut)), make("span", "", path.slice(cut)));
  const share = make("span", "share");
  name.title = name.textContent;
  share.style.setProperty("--share", `${Math.max(4, (100 * size) / (largest || 1))}%`);
  const details = make("details", "", make("summary", "", name, share, make("span", "size", bytes(size))));
  details.dataset.path = path;
  details.open = opened.has(path);
  if (details.open) details.append(reasons.explain(path));
  details.ontoggle = () => {
    if (details.open) opened.add(path);
    else opened.delete(path);
    if (details.childElementCount === 1) details.append(reasons.explain(path));
  };
  return details;
}

function focusRow(path: string): void {
  [...rows.querySelectorAll("details")].find((details) => details.dataset.path === path)?.querySelector("summary")?.focus();
}

function drawRows(shown = 0): void {
  if (!listed) return rows.replaceChildren();
  const { shipment, reasons } = listed;
  const largest = shipment.files.reduce((most, file) => Math.max(most, file.size), 0);
  const files = shipment.files.filter((file) => file.path.toLowerCase().includes(filter.value.toLowerCase()));
  if (order.value === "size") files.sort((a, b) => b.size - a.size);
  const blank = shipment.files.length > 0 ? "No file matches." : "No files were found. The problems say why.";
  rows.replaceChildren(...(files.length > 0 ? [] : [make("p", "blank", blank)]));
  appendRows(rows, files, (file) => row(file, largest, reasons), shown);
}

export function showShipped(shipment: Shipment | undefined): void {
  if (shipment === listed?.shipment) return;
  listed = shipment && { shipment, reasons: new Reasons(shipment) };
  if (!shipment) {
    filter.value = "";
    opened.clear();
  }
  const focused = document.activeElement?.closest<HTMLElement>("#rows details")?.dataset.path;
  drawRows(rows.querySelectorAll("details").length);
  if (focused !== undefined) focusRow(focused);
}

/** Goes to one file, and says why it ships. */
export function showFile(path: string): void {
  filter.value = path;
  opened.add(path);
  showTab("shipped");
  drawRows();
  focusRow(path);
}

filter.oninput = order.onchange = () => drawRows();
