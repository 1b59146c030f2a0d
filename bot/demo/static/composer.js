// The box in which commands are typed. Enter sends, unless the arrows have picked a suggestion.

import { element } from "./messages.js";

const form = document.querySelector("#composer"), input = form.querySelector("input"), list = form.querySelector("ul");
let suggest, suggestions = [], picked = -1;

function show(offered, at = -1) {
  [suggestions, picked] = [offered, at];
  list.replaceChildren(...offered.map(({ text, label, description }, number) => element(
    "li", { id: `suggestion${number}`, role: "option", ariaSelected: number === at, onclick: () => compose(text) },
    label, " ", element("small", {}, description),
  )));
  list.hidden = !offered.length;
  input.ariaExpanded = !list.hidden;
  input.setAttribute("aria-activedescendant", list.children[at]?.id ?? "");
  list.children[at]?.scrollIntoView({ block: "nearest" });
}

export function compose(text) {
  input.value = text;
  input.focus();
  show(suggest(text));
}

function onKey(event) {
  const step = { ArrowDown: 1, ArrowUp: picked < 0 ? 0 : -1 }[event.key], count = suggestions.length;
  const completes = event.key === "Tab" ? !event.shiftKey : event.key === "Enter" && picked >= 0;
  if (!count) return;
  if (step !== undefined) show(suggestions, (picked + step + count) % count);
  else if (completes) compose(suggestions[Math.max(picked, 0)].text);
  else if (event.key === "Escape") show([]);
  else return;
  event.preventDefault();
}

// `send` says whether it took the text.
export function openComposer(commands, send) {
  suggest = (text) => commands.suggest(text);
  input.oninput = () => show(suggest(input.value));
  input.onkeydown = onKey;
  input.onblur = () => show([]);
  list.onmousedown = (event) => event.preventDefault(); // the box keeps the focus
  form.onsubmit = (event) => {
    event.preventDefault();
    if (input.value.trim() && send(input.value)) input.value = "";
    show([]);
  };
}
