// Confidence over time: what happened as a solid line, and what time will do as a dashed one.

import { h, svg } from "./dom.js";
import { day, percent } from "./format.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [300, 140, 36, 294, 8, 118];
const CAUSES = { stated: "stated", supported: "supported", contradicted: "contradicted", present: "today" };

export function curve(points) {
  if (!points.length) return null;
  const times = points.map((point) => Date.parse(point.date));
  const [first, last] = [Math.min(...times), Math.max(...times)];
  const x = (point) => LEFT + ((Date.parse(point.date) - first) / (last - first || 1)) * (RIGHT - LEFT);
  const y = (share) => BOTTOM - share * (BOTTOM - TOP);
  const past = points.filter((point) => point.cause !== "projected");
  const future = [...past.slice(-1), ...points.filter((point) => point.cause === "projected")];
  // Confidence stays as it is until a verdict moves it, hence steps.
  const steps = past
    .map((point, index) => `${index ? "H" : "M"}${x(point)}${index ? "V" : " "}${y(point.confidence)}`)
    .join("");
  const told = (point) => `${day(point.date)}: ${percent(point.confidence)}, ${CAUSES[point.cause] ?? point.cause}`;

  return h(
    "figure.curve",
    svg(
      "svg",
      {
        viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
        role: "img",
        "aria-label": `Confidence. ${[...past, points.at(-1)].map(told).join("; ")}`,
      },
      [0, 0.5, 1].map((share) => [
        svg("path.grid", { d: `M${LEFT} ${y(share)}H${RIGHT}` }),
        svg("text", { x: LEFT - 7, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
      ]),
      past.length > 1 && svg("path.area", { d: `${steps}V${BOTTOM}H${LEFT}Z` }),
      svg("path.line", { d: steps }),
      svg("polyline.line.projected", { points: future.map((point) => `${x(point)},${y(point.confidence)}`).join(" ") }),
      past.map((point) =>
        svg(`circle.${point.cause}`, { cx: x(point), cy: y(point.confidence), r: 4 }, svg("title", told(point))),
      ),
      svg("text", { x: LEFT, y: HEIGHT - 4 }, day(first)),
      svg("text", { x: RIGHT, y: HEIGHT - 4, "text-anchor": "end" }, day(last)),
    ),
    future.length > 1 && h("figcaption.hint", "Dashed: its decay, if nobody confirms it."),
  );
}
