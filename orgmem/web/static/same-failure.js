// Saying that two failures are one, so that their sightings, causes and fixes add up.

import { get, post, recordPath, request } from "./api.js";
import { fill, h, words } from "./dom.js";
import { count, day } from "./format.js";
import { dateOf, titleOf } from "./kinds.js";
import { address, go } from "./router.js";
import { button, later, modal, once, toast } from "./widgets.js";

export function sameFailureButton(record) {
  const merge = once(async () => {
    const other = await chooseAnother(record);
    if (!other) return;
    const merged = await post(recordPath(record.id, "/same-as"), { id: other });
    const absorbed = merged.id === record.id ? other : record.id;
    toast([`They are one failure now, seen ${count(merged.seen, "time")}. `, undoButton(absorbed)]);
    await go(address("record", merged.id));
  });
  return button("Same failure as…", merge);
}

/** Gives the chosen failure's id, or "". */
function chooseAnother({ id }) {
  const label = "Find a failure";
  const input = h("input", { type: "search", "aria-label": label, placeholder: label, autocomplete: "off" });
  const offered = h("div.question");
  const offer = () =>
    fill(
      offered,
      later(() => candidates(id, input.value)),
    );
  input.addEventListener("input", offer);
  // Enter would press the first button, and so choose a failure that nobody has looked at.
  input.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  offer();
  return modal("Same failure as…", input, offered, h("div.actions", h("button", "Cancel")));
}

async function candidates(id, q) {
  const { memories } = await get(recordPath(id, "/alike"), { q });
  return memories.length ? h("ul.queue", memories.map(candidate)) : h("p.muted", "No other failure is found.");
}

function candidate(failure) {
  const cause = failure.learning.rootCause ?? failure.causeFromFix?.text;
  const about = [`seen ${count(failure.seen, "time")}`, day(dateOf(failure)), cause].filter(Boolean).join(" · ");
  return h(
    "li",
    h("button", { value: failure.id }, words("span.clamped", titleOf(failure)), words("span.hint", about)),
  );
}

function undoButton(id) {
  const separate = once(async ({ target }) => {
    const { version } = await request("GET", recordPath(id));
    await request("PATCH", recordPath(id), { body: { status: "active" }, version });
    target.closest(".toast")?.remove();
    await go(address("record", id));
  });
  return button("Undo", separate);
}
