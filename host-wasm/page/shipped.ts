// The files that would ship, and why each is there.
import type { Manifest, ManifestFile } from "../lib/index.js";
import { appendRows, bytes, find, make } from "./dom.js";

const SHOWN_USERS = 5;
const filter = find<HTMLInputElement>("#filter");
const order = find<HTMLSelectElement>("#order");

class Reasons {
  /** For each file that a root reaches, the one before it on a shortest way there. */
  readonly #before = new Map<string, string | undefined>();
  readonly #users = new Map<string, string[]>();

  constructor({ roots, files }: Manifest) {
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
      const listed = "The export plan or the project lists it, so it is copied as it is.";
      why.append(make("p", "", this.#before.has(path) ? "The export starts from it." : listed));
    }
    const others = (this.#users.get(path) ?? []).filter((user) => user !== chain.at(-2));
    const rest = others.length > SHOWN_USERS ? ` and ${others.length - SHOWN_USERS} more` : "";
    if (others.length > 0) why.append(make("p", "", `Also used by ${others.slice(0, SHOWN_USERS).join(", ")}${rest}.`));
    return why;
  }
}

function row({ path, size }: ManifestFile, largest: number, reasons: Reasons): HTMLElement {
  const cut = path.lastIndexOf("/") + 1;
  const name = make("span", "path", make("span", "folder", path.slice(0, cut)), make("span", "", path.slice(cut)));
  const share = make("span", "share");
  name.title = name.textContent;
  share.style.setProperty("--share", `${Math.max(4, (100 * size) / (largest || 1))}%`);
  const details = make("details", "", make("summary", "", name, share, make("span", "size", bytes(size))));
  details.addEventListener("toggle", () => details.append(reasons.explain(path)), { once: true });
  return details;
}

/** Lists the files of `manifest`, or says `otherwise`. */
export function showShipped(manifest: Manifest | undefined, otherwise: string): void {
  const rows = find("#rows");
  find(".filters").hidden = !manifest;
  if (!manifest) return rows.replaceChildren(make("p", "blank", otherwise));
  const reasons = new Reasons(manifest);
  const largest = manifest.files.reduce((most, file) => Math.max(most, file.size), 0);
  const draw = (): void => {
    const files = manifest.files.filter((file) => file.path.toLowerCase().includes(filter.value.toLowerCase()));
    if (order.value === "size") files.sort((a, b) => b.size - a.size);
    rows.replaceChildren(...(files.length > 0 ? [] : [make("p", "blank", "No file matches.")]));
    appendRows(rows, files, (file) => row(file, largest, reasons));
  };
  filter.value = "";
  filter.oninput = order.onchange = draw;
  draw();
}
