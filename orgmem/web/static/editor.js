// Writing a record: a form for a new or an existing one, and its file as YAML.

import { me, post, recordPath, request } from "./api.js";
import { h } from "./dom.js";
import { FIELDS } from "./form-fields.js";
import { fieldSet } from "./form.js";
import { labelOf } from "./format.js";
import { changeList } from "./history.js";
import { kindOf, recordLink, titleOf, TYPE_OF_KIND, valueAt } from "./kinds.js";
import { address, go } from "./router.js";
import { differences, savingForm } from "./saving.js";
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
  const fields = fieldSet({ ...FIELDS[kind], main }, {});

  async function save() {
    const { id, duplicates } = await post("/memories", { type: TYPE_OF_KIND[kind], ...nested(fields.changes()) });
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
  const path = recordPath(visit.id, asYaml ? "/file" : "");
  const { data, version } = await request("GET", path);
  const draft = asYaml ? yamlDraft(data) : formDraft(data);
  const recordAddress = address("record", visit.id);

  async function save(basedOn) {
    const changed = draft.isChanged();
    if (changed) await request(draft.method, path, { body: draft.body(), version: basedOn });
    await finish(visit, address("record", draft.newId?.() ?? visit.id), changed ? "Saved." : "Nothing was changed.");
  }

  async function newest() {
    const now = await request("GET", path);
    return { version: now.version, difference: draft.difference(now.data) };
  }

  async function remove() {
    if (!(await agrees("Delete this record?", `To bring it back, run: orgmem restore ${visit.id}`, "Delete"))) return;
    await request("DELETE", recordPath(visit.id), { version });
    await finish(visit, address("search"), "Deleted.");
  }

  const actions = [cancel(recordAddress), button("Delete", once(remove), "danger.apart")];
  const views = [
    ["Form", address("edit", visit.id), !asYaml],
    ["YAML", address("edit", visit.id, { as: "yaml" }), asYaml],
  ];
  visit.title = "Edit";
  visit.isUnsaved = draft.isChanged;
  return h(
    "div.column",
    heading("Edit", draft.name, tabs("Editor", views)),
    savingForm({ content: draft.element, actions, version, save, newest, onProblems: draft.onProblems }),
  );
}

function formDraft(record) {
  const fields = fieldSet(FIELDS[kindOf(record)], record);
  return {
    name: titleOf(record),
    element: fields.element,
    method: "PATCH",
    isChanged: () => Object.keys(fields.changes()).length > 0,
    body() {
      const changes = fields.changes();
      // A guard is nothing without its pattern.
      if (changes["guard.pattern"] !== null) return changes;
      return {
        ...Object.fromEntries(Object.entries(changes).filter(([name]) => !name.startsWith("guard."))),
        guard: null,
      };
    },
    difference: (now) => [
      changeList(differences(record, now)),
      h("p", "Saving anyway writes only the fields that you changed."),
    ],
  };
}

function yamlDraft(file) {
  const area = h("textarea.code.file", { spellcheck: "false", autocapitalize: "off", rows: 24 }, file.text);
  const before = area.value;
  return {
    name: file.path,
    element: field("The record's file", area),
    method: "PUT",
    isChanged: () => area.value !== before,
    // A text box knows only one kind of line end.
    body: () => ({ text: file.text.includes("\r\n") ? area.value.replaceAll("\n", "\r\n") : area.value }),
    difference: (now) => [h("p", "Saving anyway replaces the whole file, which now reads:"), h("pre", now.text)],
    newId: () => (idIn(area.value) === idIn(before) ? undefined : idIn(area.value)),
    onProblems: (problems) => selectLine(area, problems.find((problem) => problem.line)?.line),
  };
}

const idIn = (yaml) => /^\s*id:\s*["']?([^\s"']+)/m.exec(yaml)?.[1];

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
