// Where to put the graph's boxes. It has no randomness, so the same links always give the same picture.

export const BOX = { width: 184, height: 58 };
const LINK = { x: 250, y: 100 }; // the length of a link, across and down
const GAP = 22;
const MARGIN = 24;
const ROUNDS = 120;
const GOLDEN_ANGLE = 2.4; // turning by it never meets the same ray twice
const LEAST_FOLDED = 30; // boxes in one cluster
const MOST_SPRAWL = 2.5; // how many times as wide or as high as its rows a cluster may be
const MOST_UNTANGLED = 250; // links in one cluster; more would take long and gain little

/** Gives `{centres, width, height}`, with each id's centre. A picture too large for `room` gets its proportions. */
export function layOut(nodes, edges, room) {
  const neighbours = new Map(nodes.map(({ id }) => [id, []]));
  for (const { from, to } of edges) {
    neighbours.get(from).push(to);
    neighbours.get(to).push(from);
  }
  const steps = new Map(nodes.map(({ id }) => [id, stepsFrom(id, neighbours)]));
  const clusters = [];
  for (const { id } of nodes) {
    if (!clusters.some((cluster) => steps.get(cluster[0]).has(id))) clusters.push([...steps.get(id).keys()]);
  }
  clusters.sort((one, other) => other.length - one.length);
  const placed = clusters.map((ids) => folded(untangled(separated(spread(ids, steps)), edges), room));
  const area = placed.reduce((sum, points) => sum + areaOf(points), 0);
  return inRows(placed, Math.max(room.width, Math.sqrt((area * room.width) / room.height)));
}

function extent(points, axis) {
  const places = points.map((point) => point[axis]);
  return Math.max(...places) - Math.min(...places);
}

function areaOf(points) {
  return (extent(points, "x") + BOX.width + 2 * MARGIN) * (extent(points, "y") + BOX.height + 2 * MARGIN);
}

// A long chain would be a thin line across an empty picture. It is wound to and fro in rows instead.
function folded(points, room) {
  const cell = { x: BOX.width + 2 * GAP, y: BOX.height + 2 * GAP };
  const columns = Math.ceil(Math.sqrt((points.length * cell.y * room.width) / (cell.x * room.height)));
  const [across, down] = [extent(points, "x"), extent(points, "y")];
  const sprawl = Math.max(across / cell.x / columns, (down / cell.y / points.length) * columns);
  if (points.length < LEAST_FOLDED || sprawl < MOST_SPRAWL) return points;
  const axis = across / LINK.x > down / LINK.y ? "x" : "y";
  return points
    .sort((one, other) => one[axis] - other[axis])
    .map(({ id }, index) => {
      const row = Math.floor(index / columns);
      const column = row % 2 ? columns - 1 - (index % columns) : index % columns;
      return { id, x: column * cell.x, y: row * cell.y };
    });
}

function stepsFrom(start, neighbours) {
  const steps = new Map([[start, 0]]);
  for (const [id, distance] of steps) {
    for (const next of neighbours.get(id)) if (!steps.has(next)) steps.set(next, distance + 1);
  }
  return steps;
}

// Stress majorization: each box in turn goes where its distances to the others best match the steps between them.
function spread(ids, steps) {
  const wanted = ids.map((id) => ids.map((other) => steps.get(id).get(other)));
  const points = ids.map((id, index) => {
    const angle = index * GOLDEN_ANGLE;
    return { id, x: wanted[0][index] * Math.cos(angle), y: wanted[0][index] * Math.sin(angle) };
  });
  for (let round = 0; round < ROUNDS && points.length > 1; round++) {
    points.forEach((point, index) => {
      let [x, y, total] = [0, 0, 0];
      points.forEach((other, at) => {
        if (other === point) return;
        const distance = wanted[index][at];
        const weight = 1 / (distance * distance);
        const dx = point.x - other.x;
        const dy = point.y - other.y;
        const stretch = distance / (Math.sqrt(dx * dx + dy * dy) || 1);
        x += weight * (other.x + dx * stretch);
        y += weight * (other.y + dy * stretch);
        total += weight;
      });
      Object.assign(point, { x: x / total, y: y / total });
    });
  }
  if (points.length === 2) points.forEach((point, index) => Object.assign(point, { x: 0, y: index }));
  return points.map(({ id, x, y }) => ({ id, x: x * LINK.x, y: y * LINK.y }));
}

// From the middle outwards, each box moves away from the middle until it covers none that was placed before it.
function separated(points) {
  const mean = (axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
  const [x, y] = [mean("x"), mean("y")];
  const reach = (point) => Math.hypot((point.x - x) / LINK.x, (point.y - y) / LINK.y);
  const placed = [];
  for (const point of points.sort((one, other) => reach(one) - reach(other))) {
    const angle = Math.atan2(point.y - y, point.x - x);
    while (placed.some((other) => covers(point, other))) {
      point.x += 6 * Math.cos(angle);
      point.y += 6 * Math.sin(angle);
    }
    placed.push(point);
  }
  return placed;
}

// A link that runs behind a box seems to end there. Each box involved takes the nearest free place with fewer such.
function untangled(points, edges) {
  const byId = new Map(points.map((point) => [point.id, point]));
  const links = edges.filter(({ from }) => byId.has(from)).map(({ from, to }) => [byId.get(from), byId.get(to)]);
  if (links.length > MOST_UNTANGLED) return points;
  const tangles = (point) =>
    links.reduce(
      (sum, link) => sum + (link.includes(point) ? points : [point]).filter((one) => hides(one, link)).length,
      0,
    );
  for (const point of [...points, ...points].reverse()) {
    const { x, y } = point;
    let best = { x, y, tangles: tangles(point) };
    for (let turn = 1; turn <= 40 && best.tangles; turn++) {
      Object.assign(point, {
        x: x + (20 + 4 * turn) * Math.cos(turn * GOLDEN_ANGLE),
        y: y + (20 + 3 * turn) * Math.sin(turn * GOLDEN_ANGLE),
      });
      if (points.some((other) => other !== point && covers(point, other))) continue;
      const now = tangles(point);
      if (now < best.tangles) best = { x: point.x, y: point.y, tangles: now };
    }
    Object.assign(point, { x: best.x, y: best.y });
  }
  return points;
}

function covers(one, other) {
  return Math.abs(one.x - other.x) < BOX.width + GAP && Math.abs(one.y - other.y) < BOX.height + GAP;
}

function hides(point, [start, end]) {
  if (point === start || point === end) return false;
  const [dx, dy, across, down] = [end.x - start.x, end.y - start.y, BOX.width / 2 + 4, BOX.height / 2 + 4];
  const [x, y] = [point.x - (start.x + end.x) / 2, point.y - (start.y + end.y) / 2];
  const isNear = Math.abs(x) < across + Math.abs(dx) / 2 && Math.abs(y) < down + Math.abs(dy) / 2;
  return isNear && Math.abs(x * dy - y * dx) < across * Math.abs(dy) + down * Math.abs(dx);
}

function inRows(clusters, rowWidth) {
  const centres = new Map();
  let [left, top, width, height] = [MARGIN, MARGIN, 0, 0];
  for (const points of clusters) {
    const [xs, ys] = ["x", "y"].map((axis) => points.map((point) => point[axis]));
    const [x, y] = [Math.min(...xs) - BOX.width / 2, Math.min(...ys) - BOX.height / 2];
    const [across, down] = [Math.max(...xs) + BOX.width / 2 - x, Math.max(...ys) + BOX.height / 2 - y];
    if (left > MARGIN && left + across + MARGIN > Math.max(rowWidth, width)) [left, top] = [MARGIN, height + MARGIN];
    for (const point of points) centres.set(point.id, { x: left + point.x - x, y: top + point.y - y });
    width = Math.max(width, left + across + MARGIN);
    height = Math.max(height, top + down + MARGIN);
    left += across + 2 * MARGIN;
  }
  return { centres, width, height };
}
