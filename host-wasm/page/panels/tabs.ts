import { find, findAll } from "../dom.js";

export type Tab = "shipped" | "sizes" | "problems" | "losses";

const tabs = findAll('[role="tab"]');

function choose(chosen: HTMLElement): void {
  for (const tab of tabs) {
    tab.setAttribute("aria-selected", String(tab === chosen));
    tab.tabIndex = tab === chosen ? 0 : -1;
    find(`#${tab.getAttribute("aria-controls")}`).hidden = tab !== chosen;
  }
}

export function showTab(tab: Tab): void {
  choose(find(`#tab-${tab}`));
}

/** A count that is not known yet is left blank. */
export function setCount(tab: Tab, count: number | undefined): void {
  find(`#tab-${tab} b`).textContent = count?.toLocaleString("en") ?? "";
}

for (const tab of tabs) {
  tab.onclick = () => choose(tab);
  tab.onkeydown = (event) => {
    const shown = tabs.filter((other) => !other.hidden);
    const at = shown.indexOf(tab);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    const next = to === undefined ? undefined : shown.at(to % shown.length);
    if (!next) return;
    event.preventDefault();
    choose(next);
    next.focus();
  };
}
