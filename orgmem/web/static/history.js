// Who changed which fields of a record.

import { get, recordPath } from "./api.js";
import { h, words } from "./dom.js";
import { count, day, readable } from "./format.js";

export async function historyOf(id) {
  const { revisions } = await get(recordPath(id, "/history"));
  return revisions.length ? h("ol.timeline", revisions.map(revision)) : h("p.muted", "No history yet.");
}

/** Each change is `{field, old, new}`; null stands for a field that is not there. */
export function changeList(changes) {
  const side = (tag, value) => value != null && value !== "" && words(tag, readable(value));
  return h(
    "dl.changes",
    changes.map((one) => [h("dt", one.field), h("dd", side("del", one.old), side("ins", one.new))]),
  );
}

function revision({ commit, author, date, message, action, changes, problem }) {
  return h(
    "li",
    words("div", message || (commit ? "No message" : "Saved, not committed")),
    h("div.muted", [action, author, day(date), commit?.slice(0, 7)].filter(Boolean).join(" · ")),
    problem && h("p.problem", problem),
    action !== "created" &&
      changes.length > 0 &&
      h("details", h("summary", count(changes.length, "field")), changeList(changes)),
  );
}
