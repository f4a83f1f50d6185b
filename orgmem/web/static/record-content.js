// What a record says. Fields that this page has never heard of are shown too.

import { h, words } from "./dom.js";
import { causeFromFix, fixes, flakeRate, sightings } from "./failure.js";
import { isTime, labelOf, localTime } from "./format.js";
import { titleField, titleOf, valueAt } from "./kinds.js";
import { markdown, outsideLink, withCode } from "./markdown.js";

const SECTIONS = {
  episode: [
    "event.description",
    "event.trigger",
    "event.outcome",
    "learning.rootCause",
    "learning.prevention",
    "learning.applicable",
    "context.task",
    "failedTests",
  ],
  semantic: ["concept", "definition", "applications"],
  procedural: ["name", "trigger.condition", "prerequisites", "steps", "rollback"],
};
// A failure leads with these. Some are drawn from several fields.
const FAILURE_FIRST = [
  "learning.rootCause",
  "causeFromFix",
  "learning.prevention",
  "fixedBy",
  "failedTests",
  "sightings",
  "flakeRate",
];
const DRAWN = { causeFromFix, fixedBy: fixes, sightings, flakeRate };
const LABELS = {
  "trigger.condition": "When",
  "learning.applicable": "Applies to",
  applications: "Applies to",
  body: "Notes",
  causeFromFix: "Root cause",
};
const SHOWN_ELSEWHERE = [
  "id",
  "type",
  "episodeType",
  "category",
  "status",
  "supersededBy",
  "tags",
  "related",
  "evidence",
  "pendingEvidence",
  "confidence",
  "seen",
  "pinned",
  "private",
  "flaky",
  "stale",
  "disputed",
  "body",
  "timestamp",
  "fixedBy",
  "lastFixes",
  "causeFromFix",
  "outdated",
  "imported",
  "merged",
  "flakyTimes",
  "recognisedBy",
];
const CODE = ["run", "check", "pattern", "paths", "path", "fingerprint", "fixedBy", "failedTests"];

/** `parsed` holds the Markdown of the long fields. Without it, they are shown as plain text. */
export function sections(record, parsed = {}) {
  const first = record.episodeType === "failure" ? FAILURE_FIRST : [];
  return [...new Set([...first, ...SECTIONS[record.type], "fixedBy", "body"])].map((field) => {
    if (DRAWN[field]) return part(LABELS[field] ?? labelOf(field), DRAWN[field](record));
    const whole = valueAt(record, field);
    const value = field === titleField(record) ? whole.trim().slice(titleOf(record).length).trim() : whole;
    if (isEmpty(value)) return null;
    // What a run printed is no Markdown.
    if (field === "body" && record.fingerprint) return part("Log", h("pre.log", { tabindex: 0 }, whole));
    const content = parsed[field] ? markdown(parsed[field]) : field === "steps" ? steps(value) : shown(value, field);
    // An imported runbook's body says again what its steps say.
    if (field === "body" && record.source?.digest && !isEmpty(record.steps))
      return h("details.part", h("summary", "The whole page"), content);
    return part(LABELS[field] ?? labelOf(field), content);
  });
}

const part = (title, content) => content && h("section.part", h("h2", title), content);

/** Whatever `sections` and the heading leave, as `[name, value]`. */
export function remainingFields(record) {
  const taken = new Set([...SECTIONS[record.type], ...SHOWN_ELSEWHERE]);
  return Object.entries(record)
    .flatMap(([key, value]) => {
      if (!["event", "context", "learning", "trigger"].includes(key) || value?.constructor !== Object)
        return [[key, value]];
      return Object.entries(value).map(([inner, item]) => [`${key}.${inner}`, item]);
    })
    .filter(([field, value]) => !taken.has(field) && !isEmpty(value))
    .map(([field, value]) => [field === "trigger.type" ? "start" : field, value]);
}

export function facts(entries) {
  const rows = entries.filter(([, value]) => !isEmpty(value));
  return (
    rows.length > 0 &&
    h(
      "dl.facts",
      rows.map(([key, value]) => [h("dt", labelOf(key)), h("dd", shown(value, key))]),
    )
  );
}

function isEmpty(value) {
  return value == null || value === "" || (typeof value === "object" && Object.values(value).every(isEmpty));
}

function shown(value, key) {
  if (Array.isArray(value)) {
    return value.length === 1
      ? shown(value[0], key)
      : h(
          "ul",
          value.map((item) => h("li", shown(item, key))),
        );
  }
  if (value && typeof value === "object") return facts(Object.entries(value));
  const text = String(value).trim();
  if (CODE.includes(key)) return h("code.text", text);
  if (isTime(text)) return localTime(text);
  return words("div.text", /\s/.test(text) ? withCode(text) : outsideLink(text, text));
}

function steps(list) {
  return h(
    "ol.steps",
    list.map(({ step, action, ...rest }) => h("li", headed(action), facts(Object.entries(rest)))),
  );
}

function headed(action) {
  const [first, ...rest] = action.trim().split("\n");
  if (!rest.length || first.startsWith("```")) return shown(action);
  return [words("strong", withCode(first)), shown(rest.join("\n"))];
}
