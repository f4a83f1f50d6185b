// Deciding on one inbox item. What is promoted is what the preview showed, with the user's own choices.

import { get, post, request } from "./api.js";
import { fill, h } from "./dom.js";
import { correctable, itemPath } from "./inbox-correcting.js";
import { planView } from "./inbox-plan.js";
import { recordLink } from "./kinds.js";
import { facts } from "./record-content.js";
import { address, go, visit } from "./router.js";
import { agrees, button, failure, loading, once, toast } from "./widgets.js";

const PAUSE_MILLISECONDS = 200;
const DONE = {
  added: "Added",
  seen: "Seen again:",
  supported: "Added evidence for",
  contradicted: "Added evidence against",
  updated: "Updated",
};

/** Gives `{showIn, promote, reject, isUnsaved}`. It keeps what was typed while other items are shown. */
export function reviewOf(item, choices, onChanged) {
  const note = correctable(item, onChanged);
  const writes = h("div.planned", loading());
  const ownVisit = visit;
  let without = [];
  let timer, asked;
  let shown; // the choices and the version of the plan that is on the screen

  const wanted = () => ({ ...choices.read(), without });
  const planFor = (chosen) => post(itemPath(item.id, "/preview"), chosen);

  async function preview() {
    clearTimeout(timer);
    const chosen = (asked = wanted());
    const plan = await planFor(chosen).catch((error) => error);
    if (asked !== chosen) return;
    shown = plan instanceof Error ? null : { chosen, version: plan.version };
    promoteButton.disabled = !shown;
    if (!shown) return showFailure(plan);
    fill(writes, planView(plan, item, without, drop));
  }

  async function showFailure(error) {
    fill(writes, failure(error, retry));
    if (error.status !== 404) return;
    // What is missing may also be the record that the item is about.
    const { items } = await get("/inbox");
    if (items.some(({ id }) => id === item.id)) return;
    toast("That item was promoted or rejected elsewhere.");
    await onChanged();
  }

  function drop(positions) {
    without = positions;
    preview();
  }

  function retry() {
    without = [];
    onChanged();
  }

  /** The version to promote. A choice that the preview has not caught up with is the only difference allowed. */
  async function versionFor(chosen) {
    const { chosen: earlier, version } = shown;
    if (JSON.stringify(chosen) === JSON.stringify(earlier)) return version;
    const [before, now] = await Promise.all([planFor(earlier), planFor(chosen)]);
    return before.version === version ? now.version : version;
  }

  const promote = once(async () => {
    if (!shown) return;
    if (note.isUnsaved()) return toast("Save or cancel your correction first.", "bad");
    clearTimeout(timer);
    asked = null;
    const chosen = wanted();
    try {
      const { records } = await post(itemPath(item.id, "/promote"), { ...chosen, version: await versionFor(chosen) });
      const lines = records.map(({ id, action }) => h("div", `${DONE[action]} `, recordLink(id)));
      toast([lines, button("Undo", undo)]);
      choices.forgetKind();
      without = [];
    } catch (error) {
      if (![404, 409].includes(error.status)) throw error;
      toast(
        error.status === 404 ? error.message : "Not promoted: something has changed. Look at the new preview.",
        "bad",
      );
    }
    await onChanged();
  });

  const undo = once(async () => {
    await post(itemPath(item.id, "/undo"));
    toast("The item is back in the inbox.");
    await (ownVisit === visit ? onChanged(item.id) : go(address("inbox", item.id)));
  });

  const reject = once(async () => {
    if (!(await agrees("Reject this item?", "It is dropped for good.", "Reject"))) return;
    try {
      await request("DELETE", itemPath(item.id));
      toast("Rejected.");
    } catch (error) {
      if (error.status !== 404) throw error;
      toast(error.message, "bad");
    }
    await onChanged();
  });

  const keyed = (label, key) => [label, h("kbd", { "aria-hidden": "true" }, key)];
  const promoteButton = button(keyed("Promote", "p"), promote, "primary");

  async function showIn(place) {
    const { fingerprint, textDigest, log, ...origin } = item.origin;
    choices.onChange = (isTyping) => {
      clearTimeout(timer);
      timer = setTimeout(preview, isTyping ? PAUSE_MILLISECONDS : 0);
    };
    shown = null;
    promoteButton.disabled = true;
    fill(
      place,
      note.element,
      facts(Object.entries(origin)),
      item.error && h("p.notice.bad", `Extraction failed: ${item.error}`),
      writes,
      item.proposals.every((one) => one.action === "add") && choices.element,
      h("div.actions.save-bar", promoteButton, button(keyed("Reject", "r"), reject, "danger")),
    );
    await preview();
  }

  return { showIn, promote, reject, isUnsaved: note.isUnsaved };
}
