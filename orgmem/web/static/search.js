// Search as you type. The words and the filters are kept in the address.

import { get, me } from "./api.js";
import { commitHit } from "./commit.js";
import { fill, h, highlighted, words } from "./dom.js";
import { count, day, labelOf, withZone } from "./format.js";
import { isComposing, moveFocus } from "./keys.js";
import { badges, dateOf, tagLink, titleOf } from "./kinds.js";
import { address, remember } from "./router.js";
import { filterControls, isFiltered } from "./search-filters.js";
import { button, empty, failure, loading, once } from "./widgets.js";

const PAGE_SIZE = 20;
const COMMITS_AT_FIRST = 5;
const LARGEST_PAGE = 1000; // that the server gives
const MOST_CHARACTERS = 4000; // the words travel in an address
const PAUSE_MILLISECONDS = 120;

export async function searchPage(visit) {
  const input = h("input", {
    type: "search",
    name: "q",
    value: visit.query.q,
    "aria-label": "Search",
    placeholder: "Ask, or paste an error",
    autocomplete: "off",
    maxlength: MOST_CHARACTERS,
  });
  const summary = h("p.summary.muted", { role: "status" });
  const results = h("div.results", loading());
  const form = h("form.search", { role: "search" }, h("div.search-box", input, h("kbd", "/")));
  form.append(...filterControls(visit.query, summary));
  let timer, controller, asked;

  const queryNow = () => Object.fromEntries([...new FormData(form)].filter(([, value]) => value.trim()));

  async function search(shown = 0) {
    clearTimeout(timer);
    if (visit.signal.aborted) return;
    controller?.abort(); // so that a slow answer to older words never lands on top of a newer one
    const { signal } = (controller = new AbortController());
    const query = queryNow();
    asked = address("search", "", query);
    remember(asked);
    results.ariaBusy = "true";
    try {
      const found = await fetchFirst(query, shown, signal);
      summary.textContent = summaryOf(found);
      const list = summary.textContent ? resultList(found, query, signal) : nothingFound(query);
      fill(results, found.undated && undatedNotice(found.undated, query), list);
    } catch (error) {
      if (signal.aborted) return;
      summary.textContent = "";
      fill(
        results,
        failure(error, () => search()),
      );
    }
    results.ariaBusy = "false";
  }

  function searchSoon(event) {
    clearTimeout(timer);
    // Half-composed pinyin is not what the user means to ask.
    if (event.isComposing || address("search", "", queryNow()) === asked) return;
    timer = setTimeout(search, PAUSE_MILLISECONDS);
  }

  form.addEventListener("input", searchSoon);
  form.addEventListener("compositionend", searchSoon);
  form.addEventListener("submit", (event) => event.preventDefault());
  input.addEventListener("keydown", async (event) => {
    if (isComposing(event) || !["Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    if (results.ariaBusy === "true" || address("search", "", queryNow()) !== asked) await search();
    if (document.activeElement === input) moveFocus(1);
  });
  results.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    moveFocus(step);
  });

  visit.title = "Search";
  visit.keys = { "/": () => (input.focus(), input.select()) };
  // On a phone, focus would cover the page with a keyboard.
  visit.onShown = () => !Object.keys(visit.query).length && matchMedia("(hover: hover)").matches && input.focus();
  visit.place = () => ({ shown: results.querySelectorAll(".hit:not(.commit)").length });
  const searched = search(visit.returning?.shown);
  if (visit.returning) await searched; // the old scroll position needs the results; otherwise typing need not wait
  const deleted = h("p.below", h("a", { href: address("deleted") }, "Deleted records"));
  return h("div.column", h("h1.unseen", "Search"), form, results, deleted);
}

function summaryOf({ totalFound, fixes }) {
  const commits = count(fixes.length, "commit") + (fixes.length >= PAGE_SIZE ? " or more" : "");
  return [totalFound && count(totalFound, "record"), fixes.length && commits].filter(Boolean).join(", ");
}

function undatedNotice(number, { since, until, ...others }) {
  const link = h("a", { href: address("search", "", others) }, "Search without the dates");
  return h("p.notice", `The dates leave out ${count(number, "record")} with no date. `, link);
}

/** The first page, or as many results as were shown before. */
async function fetchFirst(query, shown, signal) {
  const next = (offset) =>
    fetchPage(query, offset, signal, Math.min(LARGEST_PAGE, Math.max(PAGE_SIZE, shown - offset)));
  const found = await next(0);
  for (let offset = LARGEST_PAGE; offset < shown; offset += LARGEST_PAGE) {
    const { memories, excerpts } = await next(offset);
    found.memories.push(...memories);
    found.excerpts.push(...excerpts);
  }
  return found;
}

function fetchPage(query, offset, signal, limit = PAGE_SIZE) {
  const parameters = { ...query, limit, offset };
  // The days are the reader's own, as the page shows them.
  if (query.since) parameters.since = withZone(`${query.since} 00:00:00`);
  if (query.until) parameters.until = withZone(`${query.until} 23:59:59.999`);
  return get("/memories", parameters, signal);
}

function resultList(first, query, signal) {
  const list = h("ol.hits");
  const more = button("Show more", once(showMore), "more");

  let shown = 0;

  function append({ memories, excerpts, totalFound }) {
    const rows = memories.map((record, index) => hit(record, excerpts[index]));
    list.append(...rows);
    shown += rows.length;
    more.hidden = !rows.length || shown >= totalFound;
    return rows;
  }

  async function showMore() {
    const found = await fetchPage(query, shown);
    if (!signal.aborted) append(found)[0]?.querySelector("a").focus();
  }

  // As in the terminal: written lessons, then commits, then the rest.
  const afterCommits = append(first).find((_, index) => first.excerpts[index].afterCommits);
  for (const row of commitRows(first.fixes)) list.insertBefore(row, afterCommits ?? null);
  return [list, more];
}

function commitRows(commits) {
  const rows = commits.map(commitHit);
  const rest = rows.splice(COMMITS_AT_FIRST);
  const opener = h("li.hit.commit");
  fill(
    opener,
    button(`Show ${count(rest.length, "more commit")}`, () => opener.replaceWith(...rest)),
  );
  return rest.length ? [...rows, opener] : rows;
}

function hit(record, { title, passage }) {
  const link = { href: address("record", record.id), "data-item": true };
  return h(
    "li.hit",
    words("h2", h("a", link, title.text ? highlighted(title) : titleOf(record))),
    passage && words("p.passage", excerpt(passage)),
    h("div.marks", badges(record), record.tags.slice(0, 5).map(tagLink), h("span.date", day(dateOf(record)))),
  );
}

function excerpt({ field, text, highlights }) {
  if (!["body", "definition"].includes(field)) {
    return [h("span.from", `${labelOf(field)}: `), highlighted({ text, highlights })];
  }
  // Markdown's signs are first blanked and only then dropped, so that the highlights keep their places.
  const blanked = text
    .replace(/```\w*|`/g, (sign) => "\0".repeat(sign.length))
    .replace(/\*\*(\p{L}[^*]*[^*\s/])\*\*/gu, "\0\0$1\0\0");
  return highlighted({ text: blanked, highlights }).map((part) =>
    part instanceof Node ? part : part.replaceAll("\0", ""),
  );
}

function nothingFound(query) {
  if (isFiltered(query)) {
    const href = address("search", "", { q: query.q });
    return empty("Nothing matches these filters", h("a.button", { href }, "Clear the filters"));
  }
  if (query.q) {
    const href = address("search", "", { q: query.q, status: "all" });
    return empty("Nothing found", h("p", "Try other words, or ", h("a", { href }, "include archived records"), "."));
  }
  return empty(
    "Nothing is remembered yet",
    h("p", "Write down a lesson, or bring in postmortems and runbooks with ", h("code", "orgmem import docs/")),
    me.canWrite && h("a.button.primary", { href: address("new") }, "Write the first record"),
  );
}
