// The three kinds of record, and how any record is named and marked.

import { h, words } from "./dom.js";
import { firstLine } from "./format.js";
import { address } from "./router.js";

export const TYPE_OF_KIND = { episode: "episode", knowledge: "semantic", procedure: "procedural" };
export const EPISODE_TYPES = ["failure", "success", "learning", "decision"];
export const CATEGORIES = ["pattern", "anti-pattern", "best-practice", "constraint"];
export const STATUSES = ["active", "superseded", "archived"];

const TITLE_FIELDS = {
  episode: ["event.description", "context.task", "learning.rootCause", "body"],
  knowledge: ["concept", "definition", "body"],
  procedure: ["name", "body"],
};

export const kindOf = (record) => Object.keys(TYPE_OF_KIND).find((kind) => TYPE_OF_KIND[kind] === record.type);
export const valueAt = (record, field) => field.split(".").reduce((value, key) => value?.[key], record);
export const titleField = (record) => TITLE_FIELDS[kindOf(record)].find((field) => valueAt(record, field)?.trim());
export const titleOf = (record) => (titleField(record) ? firstLine(valueAt(record, titleField(record))) : record.id);

export const badge = (text, style = "") => h(`span.badge.${style}`, text);
export const recordLink = (id, title = id) => words("a", { href: address("record", id), "data-item": true }, title);
export const tagLink = (tag) => words("a.tag", { href: address("search", "", { tag }) }, tag);

export function dateOf(record) {
  return [record.timestamp, record.lastValidated, record.lastExecuted, record.lastSeen].filter(Boolean).sort().at(-1);
}

export function badges(record) {
  const kind = kindOf(record);
  const subtype = { episode: record.episodeType, knowledge: record.category }[kind];
  return [
    badge(subtype ? `${kind} · ${subtype}` : kind, kind),
    record.status !== "active" && badge(record.status),
    record.seen > 1 && badge(`seen ${record.seen} times`, "warn"),
    ["pinned", "private"].map((mark) => record[mark] && badge(mark)),
    ["flaky", "stale", "outdated"].map((mark) => record[mark] && badge(mark, "warn")),
    record.disputed && badge("disputed", "bad"),
  ];
}

export const commitLink = (commit) => h("a", { href: address("commit", commit) }, h("code", commit.slice(0, 7)));
