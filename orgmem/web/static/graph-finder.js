// Finding a record in the graph: first among the titles that are drawn, else in the whole memory.

import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { titleOf } from "./kinds.js";
import { address } from "./router.js";
import { later } from "./widgets.js";

const MOST_OFFERED = 5;

/** Gives `{element, input}`. The drawing's boxes are in the order of `nodes`. */
export function graphFinder({ nodes, edges }, drawing, centreOn, value) {
  const label = "Find a record";
  const input = h("input", { type: "search", value, "aria-label": label, placeholder: label, autocomplete: "off" });
  const [status, offered] = [h("span.muted", { role: "status" }), h("div.offered")];
  const boxes = [...drawing.querySelectorAll(".node")];
  let found, position;

  function mark(wanted) {
    const words = input.value.toLowerCase().match(/\S+/g) ?? [];
    const fits = nodes.map(({ id, title }) => words.every((word) => `${id} ${title}`.toLowerCase().includes(word)));
    found = words.length ? nodes.filter((_, index) => fits[index]) : [];
    position = found.length ? wanted % found.length : 0;
    const current = found[position]?.id;
    const near = edges.flatMap(({ from, to }) => (from === current || to === current ? [from, to] : []));
    boxes.forEach((box, index) => {
      box.classList.toggle("passed-over", !fits[index] && !near.includes(nodes[index].id));
      box.classList.toggle("found", nodes[index] === found[position]);
    });
    const result = found.length ? `${position + 1} of ${found.length}` : "Not drawn here. Enter searches everything.";
    status.textContent = words.length ? result : "";
    fill(offered);
  }

  function goTo(wanted) {
    mark(wanted);
    if (found.length) centreOn(found[position].id);
  }

  function onsubmit(event) {
    event.preventDefault();
    goTo(position + 1);
    if (!found.length && input.value.trim()) offered.append(later(() => graphsAround(input.value)));
  }

  input.addEventListener("input", () => goTo(0));
  mark(0);
  return { element: h("form.finder", { role: "search", onsubmit }, input, status, offered), input };
}

async function graphsAround(q) {
  const { memories } = await get("/memories", { q, limit: MOST_OFFERED });
  const link = (record) => h("p", h("a", { href: address("graph", record.id) }, `Around “${titleOf(record)}”`));
  return memories.length ? memories.map(link) : h("p.muted", "Nothing found.");
}
