// Deleting a record, and finding and bringing back the deleted.

import { get, me, post, recordPath, request } from "./api.js";
import { fill, h, words } from "./dom.js";
import { count, day } from "./format.js";
import { badge } from "./kinds.js";
import { address, go } from "./router.js";
import { agrees, button, empty, heading, once } from "./widgets.js";

/** Says which records link to this one, and what will become of those links. Those to a broken one are unknown. */
export async function linksTo(id, fate) {
  const { records } = await get(recordPath(id, "/backlinks")).catch(() => ({}));
  if (!records) return "";
  if (!records.length) return "No record links to it.";
  const names = records.map((one) => words("li", one.title || one.id));
  return [`It is linked from ${count(records.length, "record")}. ${fate}`, h("ul.linking", names)];
}

/** Gives what to tell the user, or nothing if they thought better of it. */
export async function deleteRecord(id, version) {
  const record = await get(recordPath(id)).catch(() => ({ id }));
  const twins = record.duplicates?.length;
  const question = [
    twins && h("p", `Other branches recorded this failure too. ${count(twins + 1, "file")} will be deleted.`),
    await linksTo(id, "Those links will lead nowhere."),
  ];
  if (!(await agrees("Delete this record?", question, "Delete"))) return;
  if (await remove(record.id, version)) return ["Deleted. ", restoreButton(record.id, "Undo")];
}

/** False if the record has changed, and the user would rather keep it. */
async function remove(id, version) {
  try {
    await request("DELETE", recordPath(id), { version });
  } catch (error) {
    if (error.status === 404) return true; // someone else was quicker
    if (error.status !== 412) throw error;
    const now = await request("GET", recordPath(id, "/file"));
    const question = [h("p", "It was changed after you opened it, and now says:"), h("pre.log", now.data.text)];
    const isSure = await agrees("Delete it all the same?", question, "Delete anyway", "Keep it", { isAsked: false });
    return isSure && remove(id, now.version);
  }
  return true;
}

/** The page at a deleted record's address; nothing if no record was deleted there. */
export async function deletedPage(id) {
  const { revisions } = await get(recordPath(id, "/history")).catch(() => ({ revisions: [] }));
  const [last] = revisions;
  if (last?.action !== "deleted") return;
  const about = [id, last.commit && last.author, day(last.date)].filter(Boolean).join(" · ");
  return empty("This record was deleted", h("p", about), me.canWrite && restoreButton(id, "Restore it"));
}

export async function deletedRecordsPage(visit) {
  const { deleted } = await get("/deleted");
  const list = h("ul.rows.card");
  const label = "Find a deleted record";
  const input = h("input", { type: "search", "aria-label": label, placeholder: label, autocomplete: "off" });

  function draw() {
    const wanted = input.value.toLowerCase().split(/\s+/);
    const found = deleted.filter(({ id, title }) =>
      wanted.every((one) => `${id} ${title}`.toLowerCase().includes(one)),
    );
    fill(list, found.length ? found.map(deletedRow) : h("li.muted", "None has these words."));
  }

  input.addEventListener("input", draw);
  draw();
  visit.title = "Deleted records";
  const content = deleted.length ? h("div.stack", input, list) : empty("No record has been deleted");
  return h("div.column", heading("Deleted records", "From git's history, and from the copies kept for undo."), content);
}

function deletedRow({ id, kind, title, date, commit, private: isPrivate }) {
  const when = [day(date), commit ? `in ${commit.slice(0, 7)}` : "not committed"].filter(Boolean).join(" · ");
  const marks = h("div.marks.muted", badge(kind, kind), isPrivate && badge("private"), when);
  return h("li.spread", h("div", words("div", title || id), marks), me.canWrite && restoreButton(id, "Restore"));
}

function restoreButton(id, label) {
  const restore = once(async ({ target }) => {
    const record = await post(recordPath(id, "/restore"));
    target.closest(".toast")?.remove();
    await go(address("record", record?.id ?? id));
  });
  return button(label, restore);
}
