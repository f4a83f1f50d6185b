// One record: what it says, why it is believed, what is near it and how it came to be.

import { get, me, post, recordPath } from "./api.js";
import { brokenPage } from "./broken.js";
import { curve } from "./curve.js";
import { deletedPage } from "./deleting.js";
import { h, words } from "./dom.js";
import { day, percent } from "./format.js";
import { historyOf } from "./history.js";
import { badge, badges, commitLink, dateOf, kindOf, recordLink, tagLink, titleOf } from "./kinds.js";
import { facts, remainingFields, sections } from "./record-content.js";
import { address, go, show } from "./router.js";
import { sameFailureButton } from "./same-failure.js";
import { button, card, empty, later, once, toast } from "./widgets.js";

export async function recordPage(visit) {
  let record, parsed;
  try {
    [record, parsed] = await Promise.all(["", "/markdown"].map((part) => get(recordPath(visit.id, part))));
  } catch (error) {
    const broken = await brokenPage(visit.id, error);
    if (broken) return broken;
    if (error.status !== 404) throw error;
    const way = h("a.button", { href: address("search") }, "Go to search");
    return (await deletedPage(visit.id)) ?? empty("No such record", h("p", error.message), way);
  }
  const isClaim = record.type !== "episode";
  const related = get(recordPath(record.id, "/related"));
  visit.title = titleOf(record);
  visit.keys = { e: () => me.canWrite && go(address("edit", record.id)) };
  return h(
    "div.record",
    recordHeading(record),
    h(
      "div.stack",
      record.supersededBy && successorNotice(record),
      record.outdated?.map(outdatedNotice),
      h("article.card", content(record, parsed)),
      card(
        "History",
        later(() => historyOf(record.id)),
      ),
    ),
    h(
      "aside.stack",
      isClaim && confidence(record),
      isClaim &&
        card(
          "Evidence",
          later(() => evidence(record, related)),
        ),
      card(
        "Related",
        later(async () => relatedList(await related, record.id)),
      ),
      card(
        "Details",
        facts([
          ["id", record.id],
          ["confidence", isClaim ? "" : percent(record.confidence)],
          ...remainingFields(record),
        ]),
      ),
    ),
  );
}

function successorNotice({ episodeType, supersededBy }) {
  return h("p.notice", episodeType === "failure" ? "The same failure as " : "Superseded by ", recordLink(supersededBy));
}

function outdatedNotice({ name, commit, renamedTo }) {
  const fate = renamedTo ? [" was renamed to ", h("code", renamedTo)] : " was removed";
  return h("p.notice", "Outdated: ", h("code", name), fate, " in ", commitLink(commit), ".");
}

function recordHeading(record) {
  return h(
    "header.heading",
    h(
      "div",
      words("h1", titleOf(record)),
      h("div.marks", badges(record), record.tags.map(tagLink), h("span.muted", day(dateOf(record)))),
    ),
    h(
      "div.actions",
      me.canWrite && record.episodeType === "failure" && record.status === "active" && sameFailureButton(record),
      h("a.button", { href: address("graph", record.id) }, "Show links"),
      me.canWrite && h("a.button", { href: address("edit", record.id) }, "Edit"),
    ),
  );
}

function content(record, parsed) {
  const parts = sections(record, parsed).filter(Boolean);
  return parts.length ? parts : h("p.muted", "This record says no more than its title.");
}

/** Say that a record still holds, and show the page afresh. */
export function confirmButton(id) {
  const confirm = once(async () => {
    await post(recordPath(id, "/confirm"));
    toast("Confirmed. Its age starts again from today.");
    await show();
  });
  return me.canWrite && button("Confirm", confirm);
}

function confidence(record) {
  const state = record.disputed
    ? "The latest evidence is against it."
    : record.stale && "Nobody has confirmed it lately.";
  return card(
    "Confidence",
    h("div.spread", h("strong.figure", percent(record.confidence)), confirmButton(record.id)),
    state && h("p.muted", state),
    later(async () => curve((await get(recordPath(record.id, "/confidence"))).points)),
  );
}

async function evidence(record, related) {
  const entries = [...record.evidence, ...(record.pendingEvidence ?? [])];
  if (!entries.length) return h("p.muted", "No episode or run speaks for or against it yet.");
  const { memories } = await related.catch(() => ({ memories: [] })); // ids will do for names
  const titles = new Map(memories.map((one) => [one.id, titleOf(one)]));
  const row = ({ episode, run, support, relevance, date }) =>
    h(
      "li",
      episode ? recordLink(episode, titles.get(episode)) : `Run ${run}`,
      h(
        "div.marks.muted",
        support === "negative" ? badge("against", "bad") : badge("for", "good"),
        [`relevance ${percent(relevance)}`, day(date)].filter(Boolean).join(" · "),
      ),
    );
  return h("ul.rows", entries.map(row));
}

function relatedList({ memories, reasons = [] }, id) {
  if (!memories.length) return h("p.muted", "Nothing is linked or similar.");
  const row = (record, index) =>
    h(
      "li",
      recordLink(record.id, titleOf(record)),
      h("div.marks.muted", badge(kindOf(record), kindOf(record)), reasons[index]?.replace(id, "this")),
    );
  return h("ul.rows", memories.map(row));
}
