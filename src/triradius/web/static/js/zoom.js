// Zooming, moving and turning the picture on the stage.

import { $ } from "./dom.js";

const [stage, frame] = [$("#stage"), $("#frame")];
const [DEEPEST, STEP, PAN_PIXELS] = [16, 1.4, 60];

let view = { scale: 1, x: 0, y: 0, turns: 0 };
/** The stage's size, kept here since asking the page for it forces a layout. */
const room = { width: 0, height: 0 };
let moved = () => {};

export const onMove = (listener) => (moved = listener);
export const middle = () => new DOMPoint(room.width / 2, room.height / 2);

/** From the pixels of a picture of this size to those of the stage. */
export function toStage({ width, height }) {
  const [across, down] = view.turns % 2 ? [height, width] : [width, height];
  return new DOMMatrix()
    .translate(room.width / 2 + view.x, room.height / 2 + view.y)
    .scale(view.scale * Math.min(room.width / across, room.height / down))
    .rotate(view.turns * 90)
    .translate(0.5 - width / 2, 0.5 - height / 2);
}

/** Where on the stage a pointer's event happened. */
export function onStage({ clientX, clientY }) {
  const box = stage.getBoundingClientRect();
  return new DOMPoint(clientX - box.left, clientY - box.top);
}

function draw() {
  const [reachX, reachY] = [room.width, room.height].map((side) => (side * (view.scale - 1)) / 2);
  view.x = Math.max(-reachX, Math.min(reachX, view.x));
  view.y = Math.max(-reachY, Math.min(reachY, view.y));
  frame.style.transform = `translate(${view.x}px, ${view.y}px) scale(${view.scale}) rotate(${view.turns * 90}deg)`;
  frame.classList.toggle("sideways", view.turns % 2 === 1);
  stage.classList.toggle("zoomed", view.scale > 1);
  $("#zoom-fit").textContent = view.scale > 1 ? `${view.scale.toFixed(1)}×` : "Fit";
  moved();
}

export function fit() {
  view = { scale: 1, x: 0, y: 0, turns: 0 };
  draw();
}

/** Zoom about a point of the stage. */
function zoom(factor, about = middle()) {
  const [x, y] = [about.x - room.width / 2, about.y - room.height / 2];
  const ratio = Math.max(1, Math.min(DEEPEST, view.scale * factor)) / view.scale;
  Object.assign(view, { scale: view.scale * ratio, x: x + (view.x - x) * ratio, y: y + (view.y - y) * ratio });
  draw();
}

export const zoomIn = () => zoom(STEP);
export const zoomOut = () => zoom(1 / STEP);

function shift(x, y) {
  Object.assign(view, { x: view.x + x, y: view.y + y });
  draw();
}

/** Look further in a direction, given as a step of -1, 0 or 1 each way. */
export const pan = (x, y) => shift(-x * PAN_PIXELS, -y * PAN_PIXELS);

export function turn() {
  view.turns = (view.turns + 1) % 4;
  draw();
}

new ResizeObserver(([{ contentRect }]) => {
  Object.assign(room, { width: contentRect.width, height: contentRect.height });
  draw();
}).observe(stage);
stage.onwheel = (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY * (event.deltaMode || event.ctrlKey ? 0.02 : 0.002)), onStage(event));
};
frame.ondblclick = (event) => (view.scale > 1 ? zoom(0) : zoom(2.5, onStage(event)));
frame.onpointerdown = (event) => frame.setPointerCapture(event.pointerId);
frame.onpointermove = (event) => frame.hasPointerCapture(event.pointerId) && shift(event.movementX, event.movementY);
Object.entries({ "#zoom-in": zoomIn, "#zoom-out": zoomOut, "#zoom-fit": fit, "#turn": turn }).forEach(
  ([button, action]) => ($(button).onclick = action),
);
