// Files that cannot be read, each with the way to the editor that mends it.

import { me, recordPath, request } from "./api.js";
import { deleteRecord } from "./deleting.js";
import { h } from "./dom.js";
import { count, number, withoutCommands } from "./format.js";
import { address, go } from "./router.js";
import { button, empty, once, toast } from "./widgets.js";

const mendLink = (tag, id) =>
  me.canWrite && id && h(tag, { href: address("edit", id, { as: "yaml" }) }, "Edit the YAML");

/** The page for a record that failed to load although its file is there; otherwise null. */
export async function brokenPage(id, error) {
  const file = error.status === 422 && (await request("GET", recordPath(id, "/file")).catch(() => null));
  if (!file) return null;
  const remove = once(async () => {
    const message = await deleteRecord(id, file.version);
    if (!message) return;
    toast(message);
    await go(address("search"));
  });
  const deleter = me.canWrite && button("Delete", remove, "danger");
  return empty("This record's file is broken", h("p", error.message), mendLink("a.button.primary", id), deleter);
}

export function brokenList({ broken, brokenFiles }) {
  const more = brokenFiles - broken.length;
  const row = ({ id, problem }) => h("li", withoutCommands(problem), " ", mendLink("a", id));
  const list = h("ul", broken.map(row), more > 0 && h("li", `and ${number(more)} more`));
  return brokenFiles > 0 && h("div.notice.bad", h("p", `${count(brokenFiles, "file")} cannot be read.`), list);
}
