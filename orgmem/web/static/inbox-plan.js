// What promoting an inbox item would write.

import { h, words } from "./dom.js";
import { count } from "./format.js";
import { changeList } from "./history.js";
import { badge, badges, recordLink, tagLink, titleOf } from "./kinds.js";
import { facts, sections } from "./record-content.js";
import { button } from "./widgets.js";

export function planView({ writes, staying }, item, without, drop) {
  const dropper = ({ position }) => writes.length > 1 && button("Drop", () => drop([...without, position]));
  return [
    h("h2", `${count(writes.length, "proposal")}, by ${item.proposedBy ?? "rules"}`),
    writes.map((one) => h("div.proposal", proposal(one), h("div.actions", dropper(one)))),
    staying > 0 && h("p.muted", `The item stays in the inbox with ${count(staying, "other proposal")}.`),
    without.length > 0 && button(`Bring back ${count(without.length, "dropped proposal")}`, () => drop([])),
  ];
}

function proposal({ action, id, record, changes, before = {}, verdict, reason, episode, repeats, news }) {
  const changed = (fields) =>
    changeList(Object.entries(fields).map(([name, value]) => ({ field: name, old: before[name], new: value })));
  if (action === "feedback") {
    const side = verdict === "helped" ? badge("evidence for", "good") : badge("evidence against", "bad");
    const why = episode ? [h("p", "It also adds this episode:"), proposal({ record: episode })] : words("p", reason);
    return [h("div.marks", side, recordLink(id)), why];
  }
  if (action === "update") return [h("div.marks", badge("change"), recordLink(id)), changed(changes)];
  const repeat =
    repeats !== undefined && h("div.marks", badge("repeats"), repeats ? recordLink(repeats) : "a proposal above");
  if (news) {
    const gain = record.type === "episode" ? "counts as seen again" : "gains evidence";
    return [repeat, words("h3", titleOf(record)), h("p", `No new record: the earlier one ${gain}.`), changed(news)];
  }
  // What makes a record act by itself must be seen before it is let in.
  const start = record.trigger?.type === "manual" ? "" : record.trigger?.type;
  return [
    repeat,
    h("div.marks", badges(record), record.tags.map(tagLink)),
    words("h3", titleOf(record)),
    sections(record),
    facts(Object.entries({ start, paths: record.paths, guard: record.guard, related: record.related })),
  ];
}
