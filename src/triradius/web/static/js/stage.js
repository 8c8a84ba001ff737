// The large picture of one print, with or without its marks.

import { paintDetails } from "./details.js";
import { $, arrange } from "./dom.js";
import { showMarks } from "./marks.js";
import { pictures } from "./pictures.js";
import { editing } from "./points.js";
import { drawn, unseen } from "./seen.js";
import { fit } from "./zoom.js";

const [frame, note] = [$("#frame"), $("#no-picture")];

/** What is drawn over the picture. The browser remembers the choice. */
const layers = Object.fromEntries(["overlay", "flow"].map((name) => [name, localStorage.getItem(name) !== "off"]));
let current = null;
let upcoming = [];

const load = (view, print) => pictures[view].load(print, () => print === current || upcoming.includes(print));

function draw() {
  const [plain, marks] = [pictures.plain.ready(current), pictures.marks.ready(current)];
  // An empty stage is better than the last print beside this one's answer.
  arrange(frame, plain ? [plain] : []);
  frame.dataset.id = plain ? current.id : "";
  if (plain || current.status === "error") drawn();
  // After a change, the marks on show stay until those that follow from it are here.
  const settled = marks && !current.pending.length && !editing();
  if (!plain || !layers.overlay) showMarks(null);
  else if (settled) showMarks(marks);
  paintDetails(current, settled ? marks : null);
  for (const [name, on] of Object.entries(layers)) {
    $(`#${name}`).ariaPressed = on;
    $("#viewer").classList.toggle(`no-${name}`, !on);
  }
}

function explainAbsence(print, message) {
  if (print === current) Object.assign(note, { hidden: false, textContent: message });
}

/** Why the print on show has no picture, if that is known. */
export const absence = () => (note.hidden ? null : note.textContent);

/** Show a print, and fetch the pictures of those likely to follow. */
export function stagePrint(print, next = upcoming) {
  if (print !== current) {
    unseen();
    showMarks(null);
    fit();
  }
  [current, upcoming] = [print, next];
  note.hidden = true;
  draw();
  if (print.status === "error") explainAbsence(print, "There is no picture to show.");
  for (const one of [print, ...next].filter(({ status }) => status !== "error")) {
    for (const view of ["plain", "marks"].filter((view) => !pictures[view].ready(one))) {
      load(view, one).then(
        () => one === current && draw(),
        (error) => explainAbsence(one, error.message),
      );
    }
  }
}

export function toggleLayer(name) {
  layers[name] = !layers[name];
  localStorage.setItem(name, layers[name] ? "on" : "off");
  draw();
}

for (const name of Object.keys(layers)) $(`#${name}`).onclick = () => toggleLayer(name);
