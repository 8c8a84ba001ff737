// Zooming, dragging and turning the picture on the stage.

import { $ } from "./dom.js";

const [stage, frame] = [$("#stage"), $("#frame")];
const [DEEPEST, STEP] = [16, 1.4];

let view;

function apply() {
  const [reachX, reachY] = [stage.clientWidth, stage.clientHeight].map((side) => (side * (view.scale - 1)) / 2);
  view.x = Math.max(-reachX, Math.min(reachX, view.x));
  view.y = Math.max(-reachY, Math.min(reachY, view.y));
  draw();
}

function draw() {
  frame.style.transform = `translate(${view.x}px, ${view.y}px) scale(${view.scale}) rotate(${view.turns * 90}deg)`;
  frame.classList.toggle("sideways", view.turns % 2 === 1);
  stage.classList.toggle("zoomed", view.scale > 1);
  $("#zoom-fit").textContent = view.scale > 1 ? `${view.scale.toFixed(1)}×` : "Fit";
}

export function fit() {
  view = { scale: 1, x: 0, y: 0, turns: 0 };
  draw();
}

/** Zoom about a point, measured from the middle of the stage. */
function zoom(factor, x = 0, y = 0) {
  const ratio = Math.max(1, Math.min(DEEPEST, view.scale * factor)) / view.scale;
  Object.assign(view, { scale: view.scale * ratio, x: x + (view.x - x) * ratio, y: y + (view.y - y) * ratio });
  apply();
}

function zoomAt(factor, { clientX, clientY }) {
  const box = stage.getBoundingClientRect();
  zoom(factor, clientX - box.left - box.width / 2, clientY - box.top - box.height / 2);
}

export const zoomIn = () => zoom(STEP);
export const zoomOut = () => zoom(1 / STEP);

export function turn() {
  view.turns = (view.turns + 1) % 4;
  draw();
}

stage.onwheel = (event) => {
  event.preventDefault();
  zoomAt(Math.exp(-event.deltaY * (event.deltaMode || event.ctrlKey ? 0.02 : 0.002)), event);
};
frame.ondblclick = (event) => (view.scale > 1 ? zoom(0) : zoomAt(2.5, event));
frame.onpointerdown = (event) => frame.setPointerCapture(event.pointerId);
frame.onpointermove = (event) => {
  if (!frame.hasPointerCapture(event.pointerId)) return;
  view.x += event.movementX;
  view.y += event.movementY;
  apply();
};
Object.entries({ "#zoom-in": zoomIn, "#zoom-out": zoomOut, "#zoom-fit": fit, "#turn": turn }).forEach(
  ([button, action]) => ($(button).onclick = action),
);
