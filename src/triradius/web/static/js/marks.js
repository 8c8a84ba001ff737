// Drawing the marks over the picture. They are laid out in the stage's own pixels, so at any zoom they stay
// as thin and small as they are at first.

import { $, svg } from "./dom.js";
import { onMove, toStage } from "./zoom.js";

export const KINDS = { cores: "core", deltas: "delta" };
const [HALF_DASH, HALF_TICK, LABEL_OFFSET, HANDLE_RADIUS] = [5, 3, 18, 14];

const layer = $("#marks");
let marks = null;

const path = (lines) => lines.map((line) => `M${line.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`).join("");
const step = ({ x, y }, angle, length) => ({ x: x + length * Math.cos(angle), y: y + length * Math.sin(angle) });
const dash = (middle, angle, half) => [step(middle, angle, -half), step(middle, angle, half)];

function handle(kind, index) {
  const name = `${KINDS[kind]} ${index + 1}`;
  return svg(
    "g",
    { class: "point", tabindex: 0, role: "button", "aria-label": name, "data-kind": kind, "data-index": index },
    svg("circle", { class: "reach", r: HANDLE_RADIUS }),
    svg("use", { class: "edge", href: `#${KINDS[kind]}-mark` }),
    svg("use", { href: `#${KINDS[kind]}-mark` }),
  );
}

/** Handles are kept while their number stays, so that one which has the focus or the pointer keeps it. */
function placeHandles(kind, place) {
  const [group, points] = [$(`#marks .${kind}`), marks[kind]];
  while (group.children.length > points.length) group.lastChild.remove();
  while (group.children.length < points.length) group.append(handle(kind, group.children.length));
  points.map(place).forEach(({ x, y }, i) => group.children[i].setAttribute("transform", `translate(${x} ${y})`));
}

/** From the file's pixels, in which the marks are given, to the stage's. */
export const fromFile = () => toStage(marks).multiply(new DOMMatrix(marks.from_file));

function draw() {
  layer.toggleAttribute("hidden", !marks);
  if (!marks) return;
  const { a, b, c, d, e, f } = fromFile();
  const place = ([x, y]) => ({ x: a * x + c * y + e, y: b * x + d * y + f });
  const turned = (degrees) => {
    const { x, y } = step({ x: 0, y: 0 }, (degrees * Math.PI) / 180, 1);
    return Math.atan2(b * x + d * y, a * x + c * y);
  };
  const counts = marks.counts.map(({ delta, core, crossings, count }) => {
    const [from, to] = [place(delta), place(core)];
    const across = Math.atan2(to.y - from.y, to.x - from.x) + (to.x < from.x ? 1 : -1) * (Math.PI / 2);
    const label = step({ x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 }, across, LABEL_OFFSET);
    const ticks = crossings.map((crossing) => dash(place(crossing), across, HALF_TICK));
    return { lines: [[from, to], ...ticks], label: svg("text", label, String(count)) };
  });
  const lines = {
    flow: marks.flow.map(([x, y, angle]) => dash(place([x, y]), turned(angle), HALF_DASH)),
    count: counts.flatMap(({ lines }) => lines),
    trace: marks.trace ? [marks.trace.path.map(place), [marks.trace.path.at(-1), marks.trace.delta].map(place)] : [],
  };
  for (const [name, drawn] of Object.entries(lines)) {
    for (const node of layer.querySelectorAll(`path.${name}`)) node.setAttribute("d", path(drawn));
  }
  $("#marks .numbers").replaceChildren(...counts.map(({ label }) => label));
  for (const kind of Object.keys(KINDS)) placeHandles(kind, place);
}

export const shownMarks = () => marks;

/** Show the marks that the server gave, or none. */
export function showMarks(next) {
  if (next === marks) return;
  marks = next;
  draw();
}

onMove(draw);
