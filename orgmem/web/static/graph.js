// The link graph, of all links or around one record, with zooming and dragging.

import { get } from "./api.js";
import { h, svg } from "./dom.js";
import { count } from "./format.js";
import { drawGraph, EDGE_LABELS } from "./graph-drawing.js";
import { graphFinder } from "./graph-finder.js";
import { layOut } from "./graph-layout.js";
import { badge, TYPE_OF_KIND } from "./kinds.js";
import { address, go } from "./router.js";
import { empty, field, heading, select } from "./widgets.js";

const LEGIBLE_SCALE = 0.8;
const OVERVIEW_SCALE = 0.55; // below this, a box shows the first words of its title in large letters
const CLICK_PIXELS = 4; // a hand moves this far while it clicks

export async function graphPage(visit) {
  const {
    id,
    query: { depth = "2", tag },
  } = visit;
  const graph = await get("/graph", id ? { id, depth } : tag ? { tag } : {});
  const centre = graph.nodes.find((node) => node.id === id);
  const size = `${count(graph.nodes.length, "record")}, ${count(graph.edges.length, "link")}`;
  const about = [centre && `Around “${centre.title}”`, size, graph.leftOut && `${graph.leftOut} more left out`];
  visit.title = "Graph";
  return [
    heading("Graph", about.filter(Boolean).join(" · "), id ? depthControls(id, depth) : tagControl(tag)),
    graph.edges.length ? viewer(graph, visit) : nothingLinked(),
  ];
}

function depthControls(id, depth) {
  const choice = select(["1", "2", "3", "4"], depth);
  choice.addEventListener("change", () => go(address("graph", id, { depth: choice.value })));
  return [field("Steps away", choice), h("a.button", { href: address("graph") }, "All links")];
}

function tagControl(tag) {
  const input = h("input", { value: tag, autocomplete: "off" });
  const onsubmit = (event) => (event.preventDefault(), go(address("graph", "", { tag: input.value.trim() })));
  return h("form.actions", { onsubmit }, field("Tag", input), h("button", "Filter"));
}

function viewer(graph, visit) {
  // Where two records are linked in two ways, the telling one is drawn on top.
  graph.edges.sort((one, other) => (other.kind === "related") - (one.kind === "related"));
  const room = { width: document.querySelector("main").clientWidth - 48, height: frameHeight() };
  const layout = layOut(graph.nodes, graph.edges, room);
  const drawing = drawGraph(graph, layout, visit.id);
  const frame = h("div.graph-frame", drawing);
  const fitted = () => Math.min(1, (frame.clientWidth - 2) / layout.width, (frame.clientHeight - 2) / layout.height);
  let scale = 1;

  function zoomTo(wanted) {
    const next = Math.min(2, Math.max(fitted(), wanted));
    const [x, y] = [frame.clientWidth / 2, frame.clientHeight / 2];
    const [left, top] = [((frame.scrollLeft + x) * next) / scale - x, ((frame.scrollTop + y) * next) / scale - y];
    scale = next;
    drawing.classList.toggle("overview", scale < OVERVIEW_SCALE);
    drawing.setAttribute("width", layout.width * scale);
    drawing.setAttribute("height", layout.height * scale);
    frame.scrollTo(left, top);
  }

  const zoomIn = () => zoomTo(scale * 1.25);
  const zoomOut = () => zoomTo(scale / 1.25);
  const centreOn = (id) => {
    const { x, y } = layout.centres.get(id) ?? layout.centres.values().next().value;
    frame.scrollTo(x * scale - frame.clientWidth / 2, y * scale - frame.clientHeight / 2);
  };
  const finder = graphFinder(graph, drawing, centreOn, visit.returning?.sought);
  panByDragging(frame);
  visit.keys = { "+": zoomIn, "=": zoomIn, "-": zoomOut, "/": () => finder.input.focus() };
  visit.place = () => ({ scale, left: frame.scrollLeft, top: frame.scrollTop, sought: finder.input.value });
  visit.onShown = () => {
    const before = visit.returning;
    zoomTo(before?.scale ?? Math.max(LEGIBLE_SCALE, Math.min(1, (frame.clientWidth - 20) / layout.width)));
    if (before?.scale) frame.scrollTo(before.left, before.top);
    else centreOn(visit.id);
  };
  const zoom = h(
    "div.actions",
    h("button.icon", { "aria-label": "Zoom out", onclick: zoomOut }, "−"),
    h("button.icon", { "aria-label": "Zoom in", onclick: zoomIn }, "+"),
    h("button", { onclick: () => zoomTo(0) }, "Fit"),
  );
  return h("div.graph.card", finder.element, frame, h("div.spread", legend(), zoom));
}

/** As graph.css sets it. */
function frameHeight() {
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  return Math.max(30 * rem, innerHeight - 21 * rem);
}

/** A drag may start on a box, which is a link: the browser must neither carry it off nor open it. */
function panByDragging(frame) {
  let travelled = 0;
  frame.addEventListener("pointerdown", () => (travelled = 0));
  frame.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "mouse" || event.buttons !== 1) return;
    travelled += Math.hypot(event.movementX, event.movementY);
    frame.scrollBy(-event.movementX, -event.movementY);
  });
  frame.addEventListener("dragstart", (event) => event.preventDefault());
  // A click that the keyboard makes has no `detail`.
  frame.addEventListener("click", (event) => event.detail && travelled > CLICK_PIXELS && event.preventDefault());
}

function legend() {
  const sample = (kind) =>
    svg("svg", { width: 24, height: 8, "aria-hidden": "true" }, svg(`path.edge.${kind}`, { d: "M0 4H24" }));
  return h(
    "div.marks.muted",
    Object.keys(TYPE_OF_KIND).map((kind) => badge(kind, kind)),
    Object.entries(EDGE_LABELS).map(([kind, label]) => h("span.key", sample(kind), label)),
  );
}

function nothingLinked() {
  return empty("No links to draw", h("p", "Name related records in the editor, or run ", h("code", "orgmem link A B")));
}
