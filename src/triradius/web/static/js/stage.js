// The large picture of one print, with or without its overlay.

import { $, arrange } from "./dom.js";
import { pictures } from "./pictures.js";
import { fit } from "./zoom.js";

const [frame, note, button] = [$("#frame"), $("#no-picture"), $("#overlay")];

let overlay = localStorage.getItem("overlay") !== "off";
let current = null;
let upcoming = [];

const views = () => (overlay ? ["plain", "overlay"] : ["plain"]);
const load = (view, print) => pictures[view].load(print, () => print === current || upcoming.includes(print));

function draw() {
  const [plain, ...layers] = views().map((view) => pictures[view].ready(current));
  // An empty stage is better than the last print beside this one's answer.
  arrange(frame, plain ? [plain, ...layers.filter(Boolean)] : []);
  frame.dataset.id = plain ? current.id : "";
  button.ariaPressed = overlay;
}

function explainAbsence(print, message) {
  if (print === current) Object.assign(note, { hidden: false, textContent: message });
}

/** Show a print, and fetch the pictures of those likely to follow. */
export function stagePrint(print, next = upcoming) {
  if (print !== current) fit();
  [current, upcoming] = [print, next];
  note.hidden = true;
  draw();
  if (print.status === "error") explainAbsence(print, "There is no picture to show.");
  for (const one of [print, ...next].filter(({ status }) => status !== "error")) {
    for (const view of views().filter((view) => !pictures[view].ready(one))) {
      load(view, one).then(
        () => one === current && draw(),
        (error) => explainAbsence(one, error.message),
      );
    }
  }
}

export function toggleOverlay() {
  overlay = !overlay;
  localStorage.setItem("overlay", overlay ? "on" : "off");
  stagePrint(current);
}

button.onclick = toggleOverlay;
