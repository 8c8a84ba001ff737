// Moving, adding and removing cores and deltas. The server measures the print again from the new points.

import { $, toast } from "./dom.js";
import { KINDS, fromFile, showMarks, shownMarks } from "./marks.js";
import { middle, onStage, toStage } from "./zoom.js";

/** A press that moves less than this is a click, which only selects its point. */
const LEAST_DRAG = 3;
const [NUDGE_PIXELS, NUDGE_REST_MS] = [2, 400];
const MOST = { cores: 2, deltas: 3 };

const [stage, layer] = [$("#stage"), $("#marks")];

let save;
/** The kind of point that the next click adds, the press that may become a drag, and a nudge's timer. */
let adding = null;
let press = null;
let nudging = null;

/** Whether the marks on show hold a change that has not been sent yet. */
export const editing = () => Boolean(press?.moved || nudging);
export const selected = () => document.activeElement?.closest(".point") ?? null;
export const isAdding = () => adding !== null;

/** The place in the file under a point of the stage, kept within the picture. */
function inFile(point) {
  const marks = shownMarks();
  const within = toStage(marks).inverse().transformPoint(point);
  within.x = Math.max(0, Math.min(marks.width - 1, within.x));
  within.y = Math.max(0, Math.min(marks.height - 1, within.y));
  const { x, y } = new DOMMatrix(marks.from_file).inverse().transformPoint(within);
  return [x, y];
}

/** Show other points at once. What was measured from the old ones goes until the server has answered. */
const show = (kind, points) => showMarks({ ...shownMarks(), [kind]: points, counts: [], trace: null });
const moveTo = ({ dataset: { kind, index } }, point) => show(kind, shownMarks()[kind].with(index, inFile(point)));

function placeOf({ dataset: { kind, index } }) {
  const [x, y] = shownMarks()[kind][index];
  return fromFile().transformPoint({ x, y });
}

function commit() {
  clearTimeout(nudging);
  [press, nudging] = [null, null];
  const { cores, deltas } = shownMarks();
  save({ points: { cores, deltas } });
}

/** Send what is still in hand, and let go. Called before another print comes up. */
export function finishEditing() {
  if (editing()) commit();
  press = null;
  arm(null);
  if (selected()) stage.focus({ preventScroll: true });
}

/** Make the next click on the picture add a point of this kind; or no longer, if it would already. */
export function arm(kind) {
  if (kind && !shownMarks()) return toast("Points are added to the marks. Wait for them, or turn them on with O.");
  if (kind && shownMarks()[kind].length >= MOST[kind]) return toast(`A print has at most ${MOST[kind]} ${kind}. Move or remove one.`);
  adding = kind === adding ? null : kind;
  stage.classList.toggle("adding", isAdding());
  for (const name of Object.keys(KINDS)) $(`#add-${name}`).ariaPressed = name === adding;
}

function addAt(point) {
  const kind = adding;
  arm(null);
  if (!shownMarks()) return;
  show(kind, [...shownMarks()[kind], inFile(point)]);
  commit();
}

/** For the keyboard: the new point is selected, so that the arrows move it. */
export function addInMiddle() {
  const group = $(`#marks .${adding}`);
  addAt(middle());
  group.lastChild?.focus({ preventScroll: true });
}

export function removeSelected() {
  if (!selected()) return toast("Click a core or a delta first.");
  const { kind, index } = selected().dataset;
  stage.focus({ preventScroll: true });
  show(kind, shownMarks()[kind].toSpliced(index, 1));
  commit();
}

/** Move the selected point by a step of -1, 0 or 1 each way. A run of steps is one decision. */
export function nudge(x, y) {
  const from = placeOf(selected());
  moveTo(selected(), { x: from.x + x * NUDGE_PIXELS, y: from.y + y * NUDGE_PIXELS });
  clearTimeout(nudging);
  nudging = setTimeout(commit, NUDGE_REST_MS);
}

export function setUpPoints(saveChange) {
  save = saveChange;
  for (const kind of Object.keys(KINDS)) $(`#add-${kind}`).onclick = () => arm(kind);
  // The point keeps the focus, by which it is selected.
  $("#remove-point").onmousedown = (event) => event.preventDefault();
  $("#remove-point").onclick = removeSelected;
  $("#reset-points").onclick = () => save({ points: null });
  $("#frame").onclick = (event) => isAdding() && addAt(onStage(event));

  layer.onpointerdown = (event) => {
    const handle = event.target.closest(".point");
    if (!handle || event.button) return;
    handle.setPointerCapture(event.pointerId);
    press = { handle, from: onStage(event), origin: placeOf(handle), moved: false };
  };
  layer.onpointermove = (event) => {
    if (!press) return;
    const { x, y } = onStage(event);
    const [dx, dy] = [x - press.from.x, y - press.from.y];
    press.moved ||= Math.hypot(dx, dy) >= LEAST_DRAG;
    if (press.moved) moveTo(press.handle, { x: press.origin.x + dx, y: press.origin.y + dy });
  };
  // A point that was dragged is let go: the next arrow key is for the next print.
  layer.onpointerup = layer.onpointercancel = () => (press?.moved ? finishEditing() : (press = null));
}
