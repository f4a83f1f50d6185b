// Start-up: the token, the header and the list of pages.

import { get, me } from "./api.js";
import { commitPage } from "./commit.js";
import { dashboardPage } from "./dashboard.js";
import { deletedRecordsPage } from "./deleting.js";
import { fill } from "./dom.js";
import { guardAgainstDoubleClicks } from "./double-clicks.js";
import { editPage, newPage } from "./editor.js";
import { graphPage } from "./graph.js";
import { inboxPage, loadInbox } from "./inbox.js";
import { listenForKeys, showShortcuts } from "./keys.js";
import { recordPage } from "./record.js";
import { start } from "./router.js";
import { searchPage } from "./search.js";
import { settingsPage } from "./settings.js";
import { applyTheme, switchTheme } from "./theme.js";
import { takeTokenFromAddress } from "./token.js";
import { failure } from "./widgets.js";

const PAGES = {
  search: searchPage,
  record: recordPage,
  commit: commitPage,
  deleted: deletedRecordsPage,
  edit: editPage,
  new: newPage,
  inbox: inboxPage,
  graph: graphPage,
  dashboard: dashboardPage,
  settings: settingsPage,
};

async function open() {
  try {
    Object.assign(me, await get("/me"));
  } catch (error) {
    fill(document.querySelector("main"), failure(error, open));
    return;
  }
  document.getElementById("project").textContent = me.project;
  for (const id of ["new", "inbox"]) document.getElementById(id).hidden = !me.canWrite;
  document.getElementById("read-only").hidden = me.canWrite;
  listenForKeys();
  start(PAGES);
  // Only for the count; the inbox's own page tells what is wrong.
  if (me.canWrite) loadInbox().catch(() => {});
}

applyTheme();
guardAgainstDoubleClicks();
takeTokenFromAddress();
addEventListener("hashchange", () => !me.project && takeTokenFromAddress() && location.reload());
document.getElementById("theme").addEventListener("click", switchTheme);
document.getElementById("help").addEventListener("click", showShortcuts);
open();
