// Asking which version to keep, where two people changed the same thing.

import { h, uniqueId, words } from "./dom.js";
import { labelOf, readable } from "./format.js";
import { button } from "./widgets.js";

const LABELS = { mine: "Keep mine", theirs: "Keep theirs", both: "Keep both, theirs first" };

/** Each answer goes into `choices`, under its conflict's key. */
export function conflictQuestions(conflicts, choices, save) {
  const question = (conflict) => {
    const name = uniqueId();
    const option = (choice) =>
      h(
        "label",
        h("input", { type: "radio", name, required: true, onchange: () => (choices[conflict.key] = choice) }),
        h("strong", LABELS[choice]),
        choice !== "both" && words("span.version", readable(conflict[choice]) || "(removed)"),
      );
    const comments = conflict.comments.map((comment) => words("p", "They commented on it: ", h("code", comment)));
    return h("fieldset.conflict", h("legend", placeOf(conflict.field)), comments, conflict.choices.map(option));
  };
  return h(
    "div.notice",
    { role: "alert" },
    h("p", h("strong", "Not saved yet: someone else changed the same thing."), " All other changes will be kept."),
    conflicts.map(question),
    button("Save with these choices", save),
  );
}

function placeOf(field) {
  const [, step, rest] = /^(?:steps\.(\d+)\.?)?(.*)$/s.exec(field);
  return [step && `Step ${Number(step) + 1}`, labelOf(rest)].filter(Boolean).join(": ") || "Lines of the file";
}
