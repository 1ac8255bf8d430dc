// The export preview: what each control does.
import { choose, download, open, reload, resume } from "./actions.js";
import { Activity } from "./activity.js";
import { find, findAll, keepingFocus } from "./dom.js";
import type { Download, Format, Target } from "./messages.js";
import { showConnection, showRefusal } from "./render.js";
import { localSource } from "./sources/local.js";
import { sampleSource, servedSource, watchServer } from "./sources/served.js";

/** The second click of a double click is no new wish, and may land on a button that has just taken this one's place. */
function onSingleClick(button: HTMLElement, action: () => void): void {
  button.onclick = (event) => event.detail < 2 && action();
}

const valueOf = (event: Event): string => (event.target as HTMLInputElement).value;

for (const button of findAll("[data-open]")) {
  const source = { sample: sampleSource, served: servedSource }[button.dataset.open ?? ""];
  onSingleClick(button, () => (source ? open(source) : find(`#${button.dataset.open}`).click()));
}
for (const input of findAll<HTMLInputElement>('input[type="file"]')) {
  input.onchange = () => {
    if (input.files?.length) open(localSource(input.files));
    input.value = "";
  };
}
for (const button of findAll("[data-download]")) onSingleClick(button, () => download(button.dataset.download as Download));
onSingleClick(find("#cancel"), () => Activity.current?.cancel());
onSingleClick(find("#again"), resume);
find("#dismiss").onclick = () => keepingFocus(() => showRefusal(""));
find("#scene").onchange = (event) => choose({ scene: valueOf(event) });
find("#format").onchange = (event) => choose({ format: valueOf(event) as Format });
find("#target").onchange = (event) => choose({ target: (valueOf(event) || undefined) as Target | undefined });

addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  if (Activity.current) Activity.current.cancel();
  else find("#dismiss").click();
});
addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", (event) => event.relatedTarget ?? document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  document.body.classList.remove("dropping");
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  open(localSource(event.dataTransfer));
});

if ("served" in document.body.dataset) {
  open(servedSource);
  watchServer(reload, showConnection);
}
