// The graph as SVG: a box for each record, which is a link to it.

import { languageOf, svg } from "./dom.js";
import { BOX } from "./graph-layout.js";
import { address } from "./router.js";

export const EDGE_LABELS = {
  related: "related",
  supports: "supports",
  contradicts: "contradicts",
  supersededBy: "superseded by",
};
const PADDING = 10;
const OVERVIEW_MAGNIFICATION = 2;
const ruler = document.createElement("canvas").getContext("2d");

export function drawGraph({ nodes, edges }, { centres, width, height }, centreId) {
  ruler.font = `12.5px ${getComputedStyle(document.body).fontFamily}`;
  const lines = edges.map((edge) => line(edge, centres));
  const boxes = nodes.map((node) => box(node, centres.get(node.id), node.id === centreId));

  function emphasise(id) {
    const touching = edges.map(({ from, to }) => from === id || to === id);
    const near = new Set([id, ...edges.filter((_, index) => touching[index]).flatMap(({ from, to }) => [from, to])]);
    lines.forEach((one, index) => one.classList.toggle("faint", id !== null && !touching[index]));
    boxes.forEach((one, index) => one.classList.toggle("faint", id !== null && !near.has(nodes[index].id)));
  }

  boxes.forEach((one, index) => {
    for (const name of ["pointerenter", "focus"]) one.addEventListener(name, () => emphasise(nodes[index].id));
    for (const name of ["pointerleave", "blur"]) one.addEventListener(name, () => emphasise(null));
  });
  const attributes = { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": "Links between records" };
  return svg("svg", attributes, svg("defs", Object.keys(EDGE_LABELS).map(arrowhead)), lines, boxes);
}

function arrowhead(kind) {
  const size = { viewBox: "0 0 10 10", refX: 9, refY: 5, markerWidth: 6, markerHeight: 6, orient: "auto" };
  return svg(`marker.${kind}`, { id: `arrow-${kind}`, ...size }, svg("path", { d: "M0 0 10 5 0 10z" }));
}

function line({ from, to, kind }, centres) {
  const [start, end] = [centres.get(from), centres.get(to)];
  const [dx, dy] = [end.x - start.x, end.y - start.y];
  const inside = Math.min(1, (BOX.width / 2 + 3) / Math.abs(dx), (BOX.height / 2 + 3) / Math.abs(dy));
  const d = `M${start.x + dx * inside} ${start.y + dy * inside}L${end.x - dx * inside} ${end.y - dy * inside}`;
  return svg(
    `path.edge.${kind}`,
    { d, "marker-end": kind !== "related" && `url(#arrow-${kind})` },
    svg("title", EDGE_LABELS[kind]),
  );
}

function box({ id, kind, subtype, title, status, private: isPrivate }, { x, y }, isCentre) {
  const about = [subtype || kind, status !== "active" && status, isPrivate && "private"].filter(Boolean).join(" · ");
  const transform = `translate(${x - BOX.width / 2} ${y - BOX.height / 2})`;
  return svg(
    `a.node.${kind}.${isCentre ? "centre" : ""}.${isPrivate ? "private" : ""}`,
    { href: address("record", id), transform, "data-item": true, "aria-label": `${about} ${title || id}` },
    svg("title", title || id),
    svg("rect", { ...BOX, rx: 8 }),
    svg("text.about", { x: PADDING, y: 16 }, about),
    twoLines(title || id).map((text, row) =>
      svg("text", { x: PADDING, y: 33 + row * 16, lang: languageOf(title) }, text),
    ),
    twoLines(title || id, OVERVIEW_MAGNIFICATION).map((text, row) =>
      svg("text.large", { x: PADDING, y: 25 + row * 25, lang: languageOf(title), "aria-hidden": "true" }, text),
    ),
  );
}

function twoLines(title, magnification = 1) {
  const fitting = (text, ending) => startThatFits(text, (BOX.width - 2 * PADDING) / magnification, ending);
  const first = fitting(title);
  if (first === title) return [title];
  // A Latin word is split only if no space will do, and then as in camelCase; Chinese breaks anywhere.
  const splitsWord = /\w$/.test(first) && /^\w/.test(title.slice(first.length));
  const atSpace = first.replace(/(?<=[\s\p{sc=Han}])[\x21-\x7e]+$/u, "");
  const atCapital = first.replace(/(?<=[a-z])[A-Z]+[a-z]*$/, "");
  const head = !splitsWord ? first : atSpace === first ? atCapital : atSpace;
  const rest = title.slice(head.length).trim();
  return [head, fitting(rest) === rest ? rest : `${fitting(rest, "…")}…`];
}

function startThatFits(text, width, ending = "") {
  let fitted = "";
  for (const character of text) {
    if (ruler.measureText(fitted + character + ending).width > width) break;
    fitted += character;
  }
  return fitted;
}
