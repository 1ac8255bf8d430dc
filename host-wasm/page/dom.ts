// Everything from a file enters the page through `make` or `textContent`, so it is always text. The page's policy
// forbids the ways to turn a string into markup.

export const FORMAT_NAMES = { glb: "GLB", gltf: "glTF", obj: "OBJ" };

export function find<T extends HTMLElement = HTMLElement>(selector: string): T {
  const found = document.querySelector<T>(selector);
  if (!found) throw new Error(`the page has no ${selector}`);
  return found;
}

export function findAll<T extends HTMLElement = HTMLElement>(selector: string): T[] {
  return [...document.querySelectorAll<T>(selector)];
}

/** Spells out the characters that would hide or reorder the text around them. */
export function visible(text: string): string {
  const escape = (letter: string): string => `\\u{${letter.charCodeAt(0).toString(16)}}`;
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, escape);
}

export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.map((child) => (typeof child === "string" ? visible(child) : child)));
  return element;
}

/** Text in which what stands between backticks is code. */
export function withCode(tag: "p" | "span", className: string, text: string): HTMLElement {
  return make(tag, className, ...text.split(/`([^`]*)`/).map((piece, at) => (at % 2 ? make("code", "", piece) : piece)));
}

/** Sets an element's text, and hides it if there is none. */
export function say(selector: string, text = ""): void {
  Object.assign(find(selector), { hidden: !text, textContent: visible(text) });
}

/** Makes a change. If that hides what has the focus, `heir` gets it, or else the first thing of the page's content. */
export function keepingFocus(change: () => void, heir?: string): void {
  const focused = document.activeElement;
  change();
  if (!focused || focused === document.body || focused.checkVisibility()) return;
  const heirs = [...(heir ? [heir] : []), "#scene", "#name", "#welcome .primary"].map((selector) => find(selector));
  heirs.find((element) => element.checkVisibility())?.focus({ preventScroll: true });
}

export function option(value: string, label: string): HTMLOptionElement {
  return Object.assign(make("option", "", label), { value });
}

const PAGE = 200;

/** Adds a row for each item, a page at a time, or at first as many as were `shown` before. */
export function appendRows<T>(list: HTMLElement, items: T[], row: (item: T) => HTMLElement, shown = 0): void {
  const count = Math.max(PAGE, shown);
  list.append(...items.slice(0, count).map(row));
  if (items.length <= count) return;
  const more = make("button", "more", `Show more (${(items.length - count).toLocaleString("en")} left)`);
  more.onclick = () => {
    const next = make("div", "");
    appendRows(next, items.slice(count), row);
    const first = next.querySelector<HTMLElement>("summary, article");
    more.replaceWith(...next.children);
    if (first && first.tabIndex < 0) first.tabIndex = -1;
    first?.focus();
  };
  list.append(more);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function bytes(size: number): string {
  const power = size < 1000 ? 0 : Math.min(4, Math.floor(Math.log2(size * 1.024) / 10));
  const amount = size / 1024 ** power;
  return `${amount.toFixed(power > 0 && amount < 100 ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}
