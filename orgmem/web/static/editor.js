// Writing a record: a form for a new or an existing one, and its file as YAML.

import { get, me, post, recordPath, request } from "./api.js";
import { conflictQuestions } from "./conflicts.js";
import { deleteRecord, linksTo } from "./deleting.js";
import { h } from "./dom.js";
import { FIELDS, LOG } from "./form-fields.js";
import { fieldSet } from "./form.js";
import { count, labelOf } from "./format.js";
import { kindOf, recordLink, titleOf, TYPE_OF_KIND, valueAt } from "./kinds.js";
import { address, go } from "./router.js";
import { savingForm } from "./saving.js";
import { agrees, button, field, heading, once, readOnly, toast } from "./widgets.js";

const ABOUT = {
  episode: "Something that happened, and what it taught.",
  knowledge: "Something that holds: a pattern, a practice or a constraint.",
  procedure: "How something is done, step by step.",
};

export async function newPage(visit) {
  if (!me.canWrite) return readOnly();
  const kind = Object.hasOwn(FIELDS, visit.id) ? visit.id : "episode";
  const main = FIELDS[kind].main.map((spec) => ({ ...spec, required: spec.names }));
  const more = FIELDS[kind].more.filter(({ name }) => !["status", "supersededBy"].includes(name));
  const fields = fieldSet({ main, more }, {});

  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const sent = [];

  async function save() {
    const changes = fields.changes();
    sent.push(changes);
    const body = { type: TYPE_OF_KIND[kind], ...nested(changes) };
    const { id, duplicates, repeated } = (await request("POST", "/memories", { body, key })).data;
    // An earlier save was written though its reply was lost, and the user may have typed on since.
    if (repeated && new Set(sent.map((one) => JSON.stringify(one))).size > 1) {
      const emptied = Object.fromEntries(sent.flatMap(Object.keys).map((name) => [name, null]));
      const { version } = await request("GET", recordPath(id));
      await request("PATCH", recordPath(id), { body: withWholeGuard({ ...emptied, ...changes }), version });
    }
    const twin = duplicates?.[0];
    await finish(visit, address("record", id), twin ? ["Saved. It is much like ", recordLink(twin)] : "Saved.");
  }

  const form = savingForm({ content: fields.element, actions: cancel(address("search")), save });
  visit.title = "New record";
  visit.isUnsaved = () => Object.keys(fields.changes()).length > 0;
  visit.onShown = () => form.querySelector("textarea").focus();
  const kinds = Object.keys(FIELDS).map((one) => [labelOf(one), address("new", one), one === kind]);
  return h("div.column", heading("New record", ABOUT[kind], tabs("Kind", kinds)), form);
}

export async function editPage(visit) {
  if (!me.canWrite) return readOnly();
  const asYaml = visit.query.as === "yaml";
  // The file comes first: were it newer than the form, a save would undo what the form had not shown.
  const { data: file, version } = await request("GET", recordPath(visit.id, "/file"));
  const record = await get(recordPath(visit.id)).catch((error) => (asYaml ? null : Promise.reject(error)));
  const draft = asYaml ? yamlDraft(file) : formDraft(record);
  const recordAddress = address("record", visit.id);
  const choices = {};

  async function save() {
    if (!draft.isChanged()) return finish(visit, recordAddress, "Nothing was changed.");
    if (draft.changesId?.() && !(await agreesToNewId(visit.id))) return;
    let saved;
    try {
      saved = await post(recordPath(visit.id, "/edits"), { base: file.text, edit: draft.edit(), choices });
    } catch (error) {
      if (error.status === 404) return deletedMeanwhile(once(restoreAndSave));
      throw error;
    }
    if (saved.conflicts.length) return conflictQuestions(saved.conflicts, choices, () => form.requestSubmit());
    await finish(visit, address("record", saved.id), [
      saved.merged ? "Saved, together with changes made since you opened it." : "Saved.",
      saved.relinked.length > 0 && ` Links were updated in ${count(saved.relinked.length, "record")}.`,
    ]);
  }

  async function restoreAndSave() {
    // A file that was never committed, and was removed by hand, lives on only in this page.
    await post(recordPath(visit.id, "/restore")).catch((error) =>
      error.status === 404 && record ? post("/memories", record) : Promise.reject(error),
    );
    form.requestSubmit();
  }

  async function remove() {
    const message = await deleteRecord(visit.id, version);
    if (message) await finish(visit, address("search"), message);
  }

  const actions = [cancel(recordAddress), button("Delete", once(remove), "danger.apart")];
  const views = [
    ["Form", address("edit", visit.id), !asYaml],
    ["YAML", address("edit", visit.id, { as: "yaml" }), asYaml],
  ];
  visit.title = "Edit";
  visit.isUnsaved = draft.isChanged;
  const form = savingForm({ content: draft.element, actions, save, onProblems: draft.onProblems });
  return h("div.column", heading("Edit", draft.name, tabs("Editor", views)), form);
}

function deletedMeanwhile(restoreAndSave) {
  const message = h("p", h("strong", "Not saved: this record was deleted after you opened it."));
  return h("div.notice", { role: "alert" }, message, button("Restore it and save", restoreAndSave));
}

async function agreesToNewId(id) {
  const links = await linksTo(id, "Those links will be updated.");
  return agrees("Change this record's id?", ["Its present address will stop working. ", links], "Change the id");
}

function formDraft(record) {
  const { main, more } = FIELDS[kindOf(record)];
  const asShown = (spec) => (spec.name === "body" && record.fingerprint ? LOG : spec);
  const fields = fieldSet({ main: main.map(asShown), more }, record);
  return {
    name: titleOf(record),
    element: fields.element,
    isChanged: () => Object.keys(fields.changes()).length > 0,
    edit: () => withWholeGuard(fields.changes()),
  };
}

/** A guard is nothing without its pattern. */
function withWholeGuard(changes) {
  if (changes["guard.pattern"] !== null) return changes;
  return { ...Object.fromEntries(Object.entries(changes).filter(([name]) => !name.startsWith("guard."))), guard: null };
}

function yamlDraft(file) {
  const area = h("textarea.code.file", { spellcheck: "false", autocapitalize: "off", rows: 24 }, file.text);
  const before = area.value;
  return {
    name: file.path,
    element: field("The record's file", area),
    isChanged: () => area.value !== before,
    // A text box knows only one kind of line end.
    edit: () => (file.text.includes("\r\n") ? area.value.replaceAll("\n", "\r\n") : area.value),
    changesId: () => idIn(area.value) !== idIn(before),
    onProblems: (problems) => selectLine(area, problems.find((problem) => problem.line)?.line),
  };
}

const idIn = (yaml) => /(?:^|[{,])\s*["']?id["']?:\s*["']?([^\s"',}]+)/m.exec(yaml)?.[1];

function selectLine(area, line) {
  if (!line) return;
  const lines = area.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((length, text) => length + text.length + 1, 0);
  area.setSelectionRange(start, start + (lines[line - 1] ?? "").length);
  area.focus({ preventScroll: true });
}

function nested(changes) {
  const record = {};
  for (const [name, value] of Object.entries(changes)) {
    const [outer, inner] = name.split(".");
    record[outer] = inner ? { ...valueAt(record, outer), [inner]: value } : value;
  }
  return record;
}

async function finish(visit, target, message) {
  visit.isUnsaved = null;
  toast(message);
  if (!visit.signal.aborted) await go(target);
}

function tabs(label, links) {
  const tab = ([text, href, current]) => h("a.chip", { href, "aria-current": current && "page" }, text);
  return h("nav.chips", { "aria-label": label }, links.map(tab));
}

const cancel = (href) => h("a.button", { href }, "Cancel");
