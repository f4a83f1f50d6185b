// Reviewing the inbox: each item beside what promoting it would write.

import { get, me, post } from "./api.js";
import { fill, h, words } from "./dom.js";
import { onceForDoublePress } from "./double-clicks.js";
import { day, firstLine } from "./format.js";
import { choicesFor } from "./inbox-choices.js";
import { reviewOf } from "./inbox-review.js";
import { address, remember } from "./router.js";
import { button, empty, heading, once, readOnly } from "./widgets.js";

// A review holds until the item itself changes.
const keyOf = ({ id, text, proposals }) => JSON.stringify([id, text, proposals]);

/** The waiting items. Their number goes into the header. */
export async function loadInbox() {
  const { items } = await get("/inbox");
  Object.assign(document.getElementById("inbox-count"), { textContent: items.length, hidden: !items.length });
  return items;
}

export async function inboxPage(visit) {
  if (!me.canWrite) return readOnly();
  const [review, detail] = [h("div"), h("section.card", { "aria-label": "Selected item" })];
  const reviews = new Map();
  const choices = new Map(); // by id, so that they outlast a correction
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

  /** Show the item with this id, or else the one that has taken the present place. */
  function reload(id = items[position]?.id) {
    const placeIn = (all) => all.findIndex((item) => item.id === id);
    return refresh((all) => (placeIn(all) < 0 ? position : placeIn(all)));
  }

  async function choose(index) {
    decisions = null;
    position = Math.max(0, Math.min(index, items.length - 1));
    const item = items[position];
    remember(address("inbox", item?.id));
    if (!item) return;
    links.forEach((link, at) => (link.ariaCurrent = at === position ? "true" : null));
    links[position].focus();
    if (!choices.has(item.id)) choices.set(item.id, choicesFor());
    if (!reviews.has(keyOf(item))) reviews.set(keyOf(item), reviewOf(item, choices.get(item.id), reload));
    decisions = reviews.get(keyOf(item));
    await decisions.showIn(detail);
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
  visit.isUnsaved = () => note.value.trim() !== "" || items?.some((item) => reviews.get(keyOf(item))?.isUnsaved());
  visit.keys = {
    j: () => choose(position + 1),
    k: () => choose(position - 1),
    p: onceForDoublePress(() => decisions?.promote()),
    r: onceForDoublePress(() => decisions?.reject()),
  };
  await refresh((all) => all.findIndex((item) => item.id === visit.id));
  return [
    heading("Inbox", "Notes and agents' proposals wait here, outside git and search, until someone decides."),
    h("form.note", { onsubmit }, note, h("button", "Add")),
    review,
  ];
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

function nothingWaits() {
  return empty(
    "Nothing waits for review",
    h("p", "Notes from ", h("code", "orgmem inbox add"), ", hooks and agents arrive here."),
  );
}
