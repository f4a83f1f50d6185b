// An inbox item's own words, and correcting them: a note as text, an agent's proposal as YAML.

import { get, request } from "./api.js";
import { fill, h, words } from "./dom.js";
import { button, failure, once } from "./widgets.js";

export const itemPath = (id, part = "") => `/inbox/${encodeURIComponent(id)}${part}`;

/** Gives `{element, isUnsaved}`. */
export function correctable(item, onChanged) {
  const isNote = !["agent", "person"].includes(item.proposedBy);
  const noun = isNote ? "note" : "proposal";
  const element = h("div.inbox-note");
  const problem = h("div");
  const area = h(isNote ? "textarea" : "textarea.code", { rows: 8, required: true, "aria-label": `The ${noun}` });
  let original = "";

  const save = once(async () => {
    const body = { text: area.value };
    try {
      await (isNote
        ? request("PATCH", itemPath(item.id), { body })
        : request("PUT", itemPath(item.id, "/draft"), { body }));
    } catch (error) {
      return fill(problem, failure(error));
    }
    read();
    await onChanged();
  });

  const write = once(async () => {
    area.value = isNote ? item.text : (await get(itemPath(item.id, "/draft"))).text;
    original = area.value; // a text box changes line ends
    const actions = h("div.actions", h("button", `Save the ${noun}`), button("Cancel", read));
    const onsubmit = (event) => {
      event.preventDefault();
      save();
    };
    fill(element, h("form", { onsubmit }, fill(problem), area, actions));
    area.focus();
  });

  function read() {
    area.value = original;
    fill(element, words("blockquote.text.raw", item.text), button(`Correct the ${noun}`, write));
  }

  read();
  return { element, isUnsaved: () => area.value !== original };
}
