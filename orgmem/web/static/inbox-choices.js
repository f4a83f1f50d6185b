// How an inbox item is to be promoted: as which kind, with which tags, and whether privately.

import { me } from "./api.js";
import { h } from "./dom.js";
import { field, select } from "./widgets.js";

/** Gives `{element, read, forgetKind}`. Its `onChange` is called, with whether the user is still typing. */
export function choicesFor() {
  const kind = select([["", "as proposed"], "episode", "knowledge", "procedure"]);
  const tags = h("input", { autocomplete: "off", placeholder: "deploy, postgres" });
  const isPrivate = h("input", { type: "checkbox" });
  const choices = {
    element: h(
      "div.fields",
      field("Promote as", kind, { narrow: true }),
      field("Add tags", tags, { narrow: true }),
      me.private && field("Keep it private", isPrivate),
    ),
    read() {
      const names = tags.value.split(/[,，]/).map((tag) => tag.trim());
      return { type: kind.value || undefined, tags: names.filter(Boolean), private: isPrivate.checked };
    },
    forgetKind: () => (kind.value = ""),
  };
  for (const control of [kind, isPrivate]) control.addEventListener("change", () => choices.onChange(false));
  tags.addEventListener("input", () => choices.onChange(true));
  return choices;
}
