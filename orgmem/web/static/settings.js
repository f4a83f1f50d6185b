// The team's settings, which are a file in git like the records.

import { me, request } from "./api.js";
import { h } from "./dom.js";
import { fieldSet } from "./form.js";
import { changeList } from "./history.js";
import { show } from "./router.js";
import { differences, savingForm } from "./saving.js";
import { forgetToken } from "./token.js";
import { button, card, heading, once, toast } from "./widgets.js";

const KNOWN = {
  staleAfterDays: { label: "Stale after (days)", hint: "For knowledge and procedures that nobody confirms." },
  agentWrites: {
    label: "Agents write to",
    choices: ["store", "inbox"],
    hint: "The inbox holds their writes for review.",
  },
  localFailures: {
    label: "Failures outside CI",
    choices: ["auto", "private", "shared"],
    hint: "With “auto”, what is captured stays out of git until it is explained.",
  },
  maxRecords: { label: "Most active records", hint: "orgmem forget archives the rest; 0 is no limit." },
  forgetPolicy: { label: "First to be archived", choices: ["least-used", "oldest", "lowest-confidence"] },
  hookBudget: { label: "Hook budget (characters)", hint: "The most that a hook adds to a prompt." },
  ids: { label: "New ids", choices: ["random", "sequential"], hint: "Sequential ids can collide between branches." },
  reviewBranch: { hint: "Where orgmem push puts new files.", narrow: false },
  model: { label: "Embedding model", hint: "With “none”, search goes by keywords alone.", narrow: false },
};

export async function settingsPage(visit) {
  const {
    data: { values, defaults, problems },
    version,
  } = await request("GET", "/settings");
  const names = Object.keys({ ...KNOWN, ...defaults }).filter((name) => name in defaults);
  const fields = fieldSet({ main: names.map((name) => specOf(name, defaults[name])) }, values);

  async function save(basedOn) {
    await request("PATCH", "/settings", { body: fields.changes(), version: basedOn });
    toast("Saved. Commit the file to share it.");
    if (!visit.signal.aborted) await show();
  }

  const restore = once(async (name) => {
    await request("PATCH", "/settings", { body: { ...fields.changes(), [name]: null }, version });
    toast("Saved. Commit the file to share it.");
    if (!visit.signal.aborted) await show();
  });

  async function newest() {
    const now = await request("GET", "/settings");
    return { version: now.version, difference: changeList(differences(values, now.data.values)) };
  }

  visit.title = "Settings";
  visit.isUnsaved = () => Object.keys(fields.changes()).length > 0;
  return h(
    "div.column",
    heading(
      "Team settings",
      `Kept in .claude/memory/config.yaml.${me.canWrite ? " An empty box means the default." : ""}`,
    ),
    h(
      "div.stack",
      problems.length > 0 && warning(problems, names, restore),
      me.canWrite
        ? savingForm({ content: fields.element, version, save, newest })
        : h("fieldset.card", { disabled: true }, fields.element),
      card(
        "This browser",
        h(
          "div.spread",
          h("p.muted", `It holds a token for orgmem ${me.version}.`),
          button("Forget the token", forgetToken),
        ),
      ),
    ),
  );
}

function warning(problems, names, restore) {
  const entry = ({ path, line, field, message }) => [
    h("p", `${path}${line ? `, line ${line}` : ""}: ${message}`),
    me.canWrite && names.includes(field) && button(`Use the default for ${field}`, () => restore(field)),
  ];
  return h(
    "div.notice.bad",
    { role: "alert" },
    h("p", h("strong", "The settings file has problems."), " What cannot be read has its default, as shown below."),
    problems.map(entry),
  );
}

function specOf(name, fallback) {
  return {
    name,
    control: typeof fallback === "number" ? "number" : "line",
    placeholder: String(fallback),
    narrow: true,
    ...KNOWN[name],
  };
}
