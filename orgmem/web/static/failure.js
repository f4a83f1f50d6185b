// What a failure's runs have shown: its fixes, when it was seen, and how often it was a flake.

import { get, recordPath } from "./api.js";
import { h, words } from "./dom.js";
import { count, day, localTime, number, percent } from "./format.js";
import { commitLink } from "./kinds.js";
import { later } from "./widgets.js";

const COLUMNS = 30;

export function fixes({ lastFixes = [], fixedBy = [] }) {
  const earlier = fixedBy.length - lastFixes.length;
  const row = ({ commit, lost, subject, date }) =>
    h("li", words("span", subject), " ", h("span.muted", !lost && commitLink(commit), ` ${day(date)}`));
  const rest = earlier > 0 && h("li.muted", `and ${number(earlier)} earlier`);
  return fixedBy.length > 0 && h("ul", lastFixes.map(row), rest);
}

export function causeFromFix({ causeFromFix: cause }) {
  return (
    cause && [words("div.text", cause.text), h("p.muted", "From the message of ", commitLink(cause.commit), ".")]
  );
}

export function flakeRate({ flakyTimes, seen }) {
  if (!flakyTimes) return null;
  const passed = `it passed ${count(flakyTimes, "time")} on a retry or with no change to the code`;
  return h("p", h("strong", percent(Math.min(1, flakyTimes / seen))), `: in ${count(seen, "sighting")}, ${passed}.`);
}

export function sightings({ id, seen }) {
  return seen > 1 && later(async () => chart((await get(recordPath(id, "/sightings"))).sightings));
}

function chart(times) {
  if (!times.length) return h("p.muted", "None has a date.");
  const [first, last] = [times[0], times.at(-1)];
  const span = new Date(last) - new Date(first) || 1;
  const columns = Array.from({ length: COLUMNS }, () => []);
  for (const time of times) columns[Math.round(((new Date(time) - new Date(first)) / span) * (COLUMNS - 1))].push(time);
  const most = Math.max(...columns.map((column) => column.length));
  const bars = columns.map((column) => {
    const bar = h("span", { title: column.length > 0 && `${column.length}× from ${localTime(column[0])}` });
    bar.style.height = percent(column.length / most);
    return bar;
  });
  const label = day(first) === day(last) ? localTime : day;
  return [
    h("div.sightings", { role: "img", "aria-label": `${count(times.length, "sighting")} over time` }, bars),
    h("div.spread.muted", h("small", `First ${label(first)}`), h("small", `Last ${label(last)}`)),
  ];
}
