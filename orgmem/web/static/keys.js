// Keyboard shortcuts. A page adds its own through `visit.keys`.

import { me } from "./api.js";
import { h } from "./dom.js";
import { address, go, visit } from "./router.js";
import { modal } from "./widgets.js";

const PAGE_AFTER_G = { s: "search", i: "inbox", g: "graph", d: "dashboard", t: "settings" };
const READING = [
  ["/", "Search"],
  ["j k", "Next and previous item"],
  ["Enter", "Open it"],
  ["Esc", "Leave a text box"],
  ["g", "Then s, i, g, d or t: search, inbox, graph, dashboard, team settings"],
  ["?", "This list"],
];
const WRITING = [
  ["n", "New record"],
  ["e", "Edit this record"],
  ["Ctrl+Enter", "Save"],
  ["p r", "Promote or reject, in the inbox"],
];

const EVERYWHERE = {
  "/": () => go(address("search")).then(() => document.querySelector("input[type=search]")?.focus()),
  "?": showShortcuts,
  j: () => moveFocus(1),
  k: () => moveFocus(-1),
  n: () => me.canWrite && go(address("new")),
};

/** Safari ends a composition before the key that ends it, and marks that key only by its code. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

export function listenForKeys() {
  let afterG = false;
  addEventListener("keydown", (event) => {
    if (isComposing(event) || event.defaultPrevented || document.querySelector("dialog[open]")) return;
    if (event.ctrlKey || event.metaKey || event.altKey) {
      if (event.key === "Enter" && !event.altKey && !event.target.closest("a")) submit(event);
    } else if (event.target.matches("input, textarea, select")) {
      if (event.key !== "Escape") return;
      event.preventDefault(); // or a search box would be emptied
      event.target.blur();
    } else {
      const page = afterG && PAGE_AFTER_G[event.key];
      const action = page ? () => go(address(page)) : (visit.keys?.[event.key] ?? EVERYWHERE[event.key]);
      afterG = !afterG && event.key === "g";
      if (!action) return;
      event.preventDefault();
      action(event);
    }
  });
}

export function moveFocus(step) {
  const items = [...document.querySelectorAll("main [data-item]")];
  const next = items[Math.max(0, items.indexOf(document.activeElement) + step)];
  next?.focus();
}

export function showShortcuts() {
  const rows = [...READING, ...(me.canWrite ? WRITING : [])].map(([keys, meaning]) => [
    h(
      "dt",
      keys.split(" ").map((key) => h("kbd", key)),
    ),
    h("dd", meaning),
  ]);
  modal("Keyboard shortcuts", h("dl.shortcuts", rows), h("div.actions", h("button", "Close")));
}

function submit(event) {
  event.preventDefault();
  (event.target.closest("form") ?? document.querySelector("main form.editor"))?.requestSubmit();
}
