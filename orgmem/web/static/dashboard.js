// What needs someone's attention: failures that come back, and knowledge that nobody vouches for.

import { get, me } from "./api.js";
import { brokenList } from "./broken.js";
import { h, words } from "./dom.js";
import { count, day, number, percent } from "./format.js";
import { loadInbox } from "./inbox.js";
import { badge, recordLink } from "./kinds.js";
import { confirmButton } from "./record.js";
import { address } from "./router.js";
import { card, heading } from "./widgets.js";

// The figures count archived and superseded records too, so the searches that they open must.
const search = (query) => address("search", "", { ...query, status: "all" });

export async function dashboardPage(visit) {
  const [stats, waiting] = await Promise.all([get("/stats"), me.canWrite && loadInbox().catch(() => null)]);
  const tags = Object.entries(stats.topTags);
  const doubted = new Set([...stats.stale, ...stats.disputed]).size;
  const returned = stats.returnedAfterLesson;
  visit.title = "Dashboard";
  return [
    heading("Dashboard", `${count(stats.total, "record")}, ${number(stats.lastWeekAdded)} from the last week`),
    brokenList(stats),
    h(
      "div.tiles",
      tile("Episodes", stats.totalEpisodes, search({ type: "episode" }), "episode"),
      tile("Knowledge", stats.totalSemantic, search({ type: "knowledge" }), "knowledge"),
      tile("Procedures", stats.totalProcedural, search({ type: "procedure" }), "procedure"),
      waiting && tile("In the inbox", waiting.length, address("inbox")),
    ),
    h(
      "div.panels",
      card("What the memory did", worth(stats)),
      returned.length > 0 && card("Came back after their lesson", rows(returned, cameBack)),
      card(
        "Recurring failures",
        rows(stats.recurring, recurring, "No failure has been seen twice.", stats.totalRecurring),
      ),
      stats.flakyTests.length > 0 && card("Flaky tests", rows(stats.flakyTests, flakyTest, "", stats.totalFlakyTests)),
      card("Stale or disputed", rows(stats.attention, doubtful, "Nothing is stale or disputed.", doubted)),
      card("Top tags", rows(tags, tag, "No record has a tag yet.", stats.totalTags)),
      stats.unanswered?.length > 0 &&
        card("Asked, and not answered", rows(stats.unanswered, unanswered, "", stats.totalUnanswered)),
    ),
  ];
}

const tile = (label, value, href, kind = "") =>
  h(`a.tile.card.${kind}`, { href }, h("strong.figure", number(value)), label);

function rows(items, row, otherwise, total = items.length) {
  if (!items.length) return h("p.muted", otherwise);
  const cut = total > items.length && h("p.muted", `The first ${number(items.length)} of ${number(total)}`);
  return [cut, h("ul.rows", items.map(row))];
}

function worth({ recentHelp: help, returns }) {
  const figure = (label, value) => h("li.spread", label, h("strong", value));
  const share = (part, whole) => `${number(part)} of ${number(whole)}`;
  const returning = (label, { returned, fixed }) => figure(label, share(returned, fixed));
  return [
    help && h("p.muted", `On this machine, in the last ${help.days} days`),
    help &&
      h(
        "ul.rows",
        figure("Failures answered with a cause", number(help.failuresAnswered)),
        figure("Lessons given to agents", number(help.lessonsGiven)),
        figure("Commits given to agents", number(help.commitsGiven)),
        figure("Warnings shown", number(help.warnings)),
        figure("Warned changes gone by the next commit", share(help.warningsHeeded, help.warningsSettled)),
      ),
    h("p.muted", "The team's fixed failures that came back"),
    h("ul.rows", returning("With a lesson", returns.withLesson), returning("Without a lesson", returns.withoutLesson)),
  ];
}

function bar(value, most) {
  const filled = h("span");
  filled.style.width = percent(value / most);
  return h("span.bar", { "aria-hidden": "true" }, filled);
}

function recurring({ id, title, seen, lastSeen, flaky, afterLesson }, _, all) {
  return h(
    "li",
    h("div.measured", recordLink(id, title), bar(seen, all[0].seen), h("strong", `${number(seen)}×`)),
    h(
      "div.marks.muted",
      afterLesson > 0 && badge(`${count(afterLesson, "time")} after its lesson`, "bad"),
      flaky && badge("flaky", "warn"),
      lastSeen && `last on ${day(lastSeen)}`,
    ),
  );
}

function cameBack({ id, title, afterLesson, seen, lastSeen }, _, all) {
  const most = Math.max(...all.map((one) => one.afterLesson));
  return h(
    "li",
    h("div.measured", recordLink(id, title), bar(afterLesson, most), h("strong", `${number(afterLesson)}×`)),
    h("div.marks.muted", `seen ${count(seen, "time")} in all, last on ${day(lastSeen)}`),
  );
}

function flakyTest({ test, times, lastSeen, episode }, _, all) {
  return h(
    "li",
    h("div.measured", recordLink(episode, test), bar(times, all[0].times), h("strong", `${number(times)}×`)),
    h("div.marks.muted", `last on ${day(lastSeen)}`),
  );
}

function doubtful({ id, title, confidence, decayed, ageDays, stale, disputed }) {
  const trust =
    percent(decayed) === percent(confidence) ? percent(confidence) : `${percent(confidence)} → ${percent(decayed)}`;
  const marks = h(
    "div.marks.muted",
    disputed && badge("disputed", "bad"),
    stale && badge("stale", "warn"),
    `${count(Math.round(ageDays), "day")} old · ${trust}`,
  );
  return h("li.spread", h("div", recordLink(id, title), marks), stale && confirmButton(id));
}

function tag([name, uses], _, all) {
  return h(
    "li.measured",
    words("a", { href: search({ tag: name }) }, name),
    bar(uses, all[0][1]),
    h("strong", number(uses)),
  );
}

function unanswered({ text, times }) {
  return h("li.spread", words("a", { href: address("search", "", { q: text }) }, text), h("strong", `${times}×`));
}
