// A commit of the code's history: in a list of results, and on a page of its own.

import { get } from "./api.js";
import { h, words } from "./dom.js";
import { day } from "./format.js";
import { badge, commitLink, recordLink } from "./kinds.js";
import { facts } from "./record-content.js";
import { address } from "./router.js";
import { card } from "./widgets.js";

export async function commitPage(visit) {
  const commit = await get(`/fixes/${encodeURIComponent(visit.id)}`);
  const { subject, reason, revertedBy, record, paths, tests } = commit;
  visit.title = subject;
  return h(
    "div.column",
    h("header.heading", h("div", words("h1", subject), marks(commit))),
    h(
      "div.stack",
      revertedBy && revertNotice(revertedBy),
      card("Reason", reason ? words("div.text", reason) : h("p.muted", "The message says no more than its subject.")),
      record && card("Recorded as", recordLink(record)),
      card("Details", facts(Object.entries({ commit: commit.commit, paths, testsAdded: tests }))),
    ),
  );
}

export function commitHit(commit) {
  const link = h("a", { href: address("commit", commit.commit), "data-item": true }, commit.subject);
  const reason = commit.revertedBy?.reason ? `Reverted: ${commit.revertedBy.reason}` : commit.reason;
  return h("li.hit.commit", words("h2", link), reason && words("p.passage", reason), marks(commit));
}

function marks({ commit, fix, revert, revertedBy, date }) {
  const kind = revert ? "commit · revert" : fix ? "commit · fix" : "commit";
  const reverted = revertedBy && badge("reverted", "bad");
  return h("div.marks", badge(kind), reverted, h("code", commit.slice(0, 7)), h("span.date", day(date)));
}

function revertNotice({ commit, subject, reason }) {
  return h("div.notice", h("p", "Reverted by ", commitLink(commit), "."), words("div.text", reason || subject));
}
