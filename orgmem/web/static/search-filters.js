// The controls under the search box. Their names are the API's parameters.

import { h } from "./dom.js";
import { CATEGORIES, EPISODE_TYPES } from "./kinds.js";
import { button, field, select } from "./widgets.js";

const KINDS = { "": "All", episode: "Episodes", knowledge: "Knowledge", procedure: "Procedures" };
const ANY = ["", "any"];
const FILTERS = [
  { name: "tag", label: "Tags", placeholder: "deploy, postgres" },
  { name: "path", label: "File or folder", placeholder: "src/auth" },
  { name: "episodeType", label: "Episode type", choices: [ANY, ...EPISODE_TYPES] },
  { name: "category", label: "Category", choices: [ANY, ...CATEGORIES] },
  { name: "status", label: "Status", choices: [["", "active"], "superseded", "archived", "all"] },
  { name: "since", label: "From", type: "date" },
  { name: "until", label: "Until", type: "date" },
  { name: "minConfidence", label: "Least confidence", choices: [ANY, ["0.5", "50%"], ["0.7", "70%"], ["0.9", "90%"]] },
  { name: "sort", label: "Order", choices: [["", "relevance"], "recency", "confidence"] },
  {
    name: "mode",
    label: "Match by",
    choices: [
      ["", "both"],
      ["keyword", "words"],
      ["vector", "meaning"],
    ],
  },
];

export function isFiltered(query) {
  return Object.entries(query).some(([name, value]) => !["q", "sort", "mode"].includes(name) && value !== "all");
}

export function filterControls(query, summary) {
  const panel = h(
    "div.filters",
    FILTERS.map((filter) => control(filter, query[filter.name])),
  );
  const toggle = button("Filters", () => setOpen(panel.hidden), "chip");
  const kinds = Object.entries(KINDS).map(([value, label]) =>
    h(
      "label.chip",
      h("input.unseen", { type: "radio", name: "type", value, checked: value === (query.type ?? "") }),
      label,
    ),
  );

  function setOpen(open) {
    panel.hidden = !open;
    toggle.ariaExpanded = String(open);
  }

  function countInUse() {
    const used = [...panel.querySelectorAll("[name]")].filter((one) => one.value).length;
    toggle.textContent = used ? `Filters · ${used}` : "Filters";
    return used;
  }

  panel.addEventListener("input", countInUse);
  setOpen(countInUse() > 0);
  return [h("div.chips", h("div.chips", { role: "radiogroup", "aria-label": "Kind" }, kinds), toggle, summary), panel];
}

function control({ name, label, choices, type, placeholder }, value) {
  const element = choices ? select(choices, value) : h("input", { type, value, placeholder, autocomplete: "off" });
  element.name = name;
  return field(label, element);
}
