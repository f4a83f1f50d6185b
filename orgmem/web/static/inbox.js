// Reviewing the inbox: each item beside what promoting it would write.

import { get, me, post, request } from "./api.js";
import { fill, h, words } from "./dom.js";
import { count, day, firstLine } from "./format.js";
import { changeList } from "./history.js";
import { badge, badges, recordLink, tagLink, titleOf } from "./kinds.js";
import { facts, sections } from "./record-content.js";
import { address, remember } from "./router.js";
import { agrees, button, empty, failure, field, heading, loading, once, readOnly, select, toast } from "./widgets.js";

const DONE = {
  added: "Added",
  seen: "Seen again:",
  supported: "Added evidence for",
  contradicted: "Added evidence against",
  updated: "Updated",
};

const itemPath = (id, part = "") => `/inbox/${encodeURIComponent(id)}${part}`;

/** The waiting items. Their number goes into the header. */
export async function loadInbox() {
  const { items } = await get("/inbox");
  Object.assign(document.getElementById("inbox-count"), { textContent: items.length, hidden: !items.length });
  return items;
}

export async function inboxPage(visit) {
  if (!me.canWrite) return readOnly();
  const [review, detail] = [h("div"), h("section.card", { "aria-label": "Selected item" })];
  let items, links, position, decisions;

  async function refresh(positionIn) {
    items = await loadInbox();
    if (visit.signal.aborted) return;
    links = items.map((item, index) => itemButton(item, () => choose(index)));
    fill(
      review,
      items.length
        ? h(
            "div.inbox",
            h(
              "ul.queue",
              links.map((link) => h("li", link)),
            ),
            detail,
          )
        : nothingWaits(),
    );
    await choose(positionIn(items));
  }

  async function choose(index) {
    decisions = null; // nothing is decided before it has been seen
    position = Math.max(0, Math.min(index, items.length - 1));
    const item = items[position];
    remember(address("inbox", item?.id));
    if (!item) return;
    links.forEach((link, at) => (link.ariaCurrent = at === position ? "true" : null));
    links[position].focus();
    fill(detail, loading());
    const preview = await get(itemPath(item.id)).catch((error) => error);
    if (item !== items[position]) return;
    if (preview instanceof Error)
      return fill(
        detail,
        failure(preview, () => refresh(() => position)),
      );
    decisions = decisionsOn(item, () => refresh(() => position));
    fill(detail, itemView(preview), decisions.element);
  }

  const note = h("textarea", {
    rows: 1,
    required: true,
    "aria-label": "New note",
    placeholder: "Jot something down for later",
  });
  const add = once(async () => {
    const { id } = await post("/inbox", { text: note.value });
    note.value = "";
    await refresh((all) => all.findIndex((item) => item.id === id));
  });
  const onsubmit = (event) => (event.preventDefault(), add());

  visit.title = "Inbox";
  visit.isUnsaved = () => note.value.trim() !== "";
  visit.keys = {
    j: () => choose(position + 1),
    k: () => choose(position - 1),
    p: (event) => !event.repeat && decisions?.promote(),
    r: (event) => !event.repeat && decisions?.reject(),
  };
  await refresh((all) => all.findIndex((item) => item.id === visit.id));
  return [
    heading("Inbox", "Notes and agents' proposals wait here, outside git and search, until someone decides."),
    h("form.note", { onsubmit }, note, h("button", "Add")),
    review,
  ];
}

function decisionsOn(item, onDecided) {
  const kind = select([["", "as proposed"], "episode", "knowledge", "procedure"]);
  const tags = h("input", { autocomplete: "off", placeholder: "deploy, postgres" });
  const isPrivate = h("input", { type: "checkbox" });
  const promote = once(async () => {
    const chosen = tags.value
      .split(/[,，]/)
      .map((tag) => tag.trim())
      .filter(Boolean);
    const body = { type: kind.value || undefined, tags: chosen, private: isPrivate.checked || undefined };
    const { records } = await post(itemPath(item.id, "/promote"), body);
    toast(records.map(({ id, action }) => h("div", `${DONE[action]} `, recordLink(id))));
    await onDecided();
  });
  const reject = once(async () => {
    if (!(await agrees("Reject this item?", "It is dropped for good.", "Reject"))) return;
    await request("DELETE", itemPath(item.id));
    toast("Rejected.");
    await onDecided();
  });
  const keyed = (label, key) => [label, h("kbd", { "aria-hidden": "true" }, key)];
  const element = [
    h(
      "div.fields",
      field("Promote as", kind, { narrow: true }),
      field("Add tags", tags, { narrow: true }),
      me.private && field("Keep it private", isPrivate),
    ),
    h(
      "div.actions.save-bar",
      button(keyed("Promote", "p"), promote, "primary"),
      button(keyed("Reject", "r"), reject, "danger"),
    ),
  ];
  return { element, promote, reject };
}

function itemButton(item, onclick) {
  const about = [
    item.origin.by ?? item.origin.session,
    day(item.createdAt),
    item.seen > 1 && `offered ${item.seen} times`,
  ];
  return button(
    [words("span.clamped", firstLine(item.text).slice(0, 300)), h("span.hint", about.filter(Boolean).join(" · "))],
    onclick,
  );
}

function itemView({ text, origin: { fingerprint, ...origin }, error, proposals, proposedBy }) {
  return [
    words("blockquote.text.raw", text),
    facts(Object.entries(origin)),
    error && h("p.notice.bad", `Extraction failed: ${error}`),
    h("h2", `${count(proposals.length, "proposal")}, by ${proposedBy ?? "rules"}`),
    proposals.map((one) => h("div.proposal", proposal(one))),
  ];
}

function proposal({ action, id, record, changes, before, verdict, reason }) {
  if (action === "feedback") {
    const side = verdict === "helped" ? badge("evidence for", "good") : badge("evidence against", "bad");
    return [h("div.marks", side, recordLink(id)), words("p", reason)];
  }
  if (action === "update") {
    const list = Object.entries(changes).map(([name, value]) => ({ field: name, old: before[name], new: value }));
    return [h("div.marks", badge("change"), recordLink(id)), changeList(list)];
  }
  // What makes a record act by itself must be seen before it is let in.
  const start = record.trigger?.type === "manual" ? "" : record.trigger?.type;
  return [
    h("div.marks", badges(record), record.tags.map(tagLink)),
    words("h3", titleOf(record)),
    sections(record),
    facts(Object.entries({ start, paths: record.paths, guard: record.guard, related: record.related })),
  ];
}

function nothingWaits() {
  return empty(
    "Nothing waits for review",
    h("p", "Notes from ", h("code", "orgmem inbox add"), ", hooks and agents arrive here."),
  );
}
