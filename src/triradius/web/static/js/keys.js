// The keyboard, and the help that lists it.

import { showCard } from "./cards.js";
import { $, el } from "./dom.js";
import { start } from "./gallery.js";
import { addInMiddle, arm, finishEditing, isAdding, nudge, removeSelected, selected } from "./points.js";
import { toggleLayer } from "./stage.js";
import { accept, choose, currentPrint, move, stepHistory } from "./viewer.js";
import { back, showing } from "./views.js";
import { PATTERNS, UNUSABLE, words } from "./words.js";
import { fit, pan, turn, zoomIn, zoomOut } from "./zoom.js";

const CAPS = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ARROWS = Object.keys(STEPS);
const SEARCHES = { gallery: "#search", cards: "#card-search" };

const help = () => $("#help").showModal();
const card = () => currentPrint().card && showCard(currentPrint().card);
const [undo, redo] = ["undo", "redo"].map((step) => () => stepHistory(step));

const always = () => true;
const viewing = () => showing("viewer") && currentPrint();
const adding = () => viewing() && isAdding();
const holding = () => viewing() && selected();

/** The first binding that has the key, and whose `when` holds, takes it. A key that is held down acts once unless it `repeats`. */
const BINDINGS = [
  { keys: ["Enter"], does: "Start reviewing, from the gallery", action: start, when: () => showing("gallery") },
  { keys: ["Enter", " "], action: addInMiddle, when: adding },
  { keys: ["Escape"], action: finishEditing, when: () => adding() || holding() },
  { keys: ["Enter", "a", " "], does: "Accept the model’s answer, or keep your own", action: accept },
  ...PATTERNS.map((pattern, i) => ({ keys: [`${i + 1}`], does: words(pattern), action: (event) => choose(pattern, event) })),
  { keys: ["x"], does: "Mark as unusable", action: (event) => choose(UNUSABLE, event) },
  { keys: ["s"], does: "Stay on a print after deciding it, or move on", action: () => $("#stay").click() },
  { keys: ["u", "z"], does: "Undo the last decision", action: undo },
  { keys: ["Ctrl-z"], does: "Undo, in any view", action: undo, when: always },
  { keys: ["Ctrl-Shift-z", "Ctrl-y"], does: "Redo", action: redo, when: always },
  { keys: ["k"], does: "Add a core: then click, or Enter for the middle", action: () => arm("cores") },
  { keys: ["d"], does: "Add a delta", action: () => arm("deltas") },
  { keys: ARROWS, does: "Move the selected point (Tab or click selects)", action: ({ key }) => nudge(...STEPS[key]), when: holding, repeats: true },
  { keys: ["Delete", "Backspace"], does: "Remove the selected point", action: removeSelected, when: holding },
  { keys: ["ArrowLeft", "ArrowRight"], does: "Previous and next print, without deciding", action: ({ key }) => move(STEPS[key][0]), repeats: true },
  { keys: ARROWS.map((key) => `Shift-${key}`), does: "Move the zoomed picture", action: ({ key }) => pan(...STEPS[key]), repeats: true },
  { keys: ["o"], does: "Marks on and off", action: () => toggleLayer("overlay") },
  { keys: ["f"], does: "Ridge flow on and off", action: () => toggleLayer("flow") },
  { keys: ["+", "="], does: "Zoom in (or scroll; drag to move)", action: zoomIn, repeats: true },
  { keys: ["-"], does: "Zoom out", action: zoomOut, repeats: true },
  { keys: ["0"], does: "Fit", action: fit },
  { keys: ["r"], does: "Turn the picture", action: turn },
  { keys: ["c"], does: "Show this print’s card", action: card },
  { keys: ["Escape"], does: "Back", action: back, when: () => showing("viewer") || showing("cards") },
  { keys: ["?"], does: "This help", action: help, when: always },
];

function keyOf({ key, code, shiftKey, ctrlKey, metaKey }) {
  const [control, name] = [ctrlKey || metaKey, key.length === 1 ? key.toLowerCase() : key];
  if (control || key in STEPS) return `${control ? "Ctrl-" : ""}${shiftKey ? "Shift-" : ""}${name}`;
  // On French and Czech layouts the digits need Shift. Their keys stand for them, unless they type a key of ours.
  const bound = BINDINGS.some(({ keys }) => keys.includes(name));
  return !bound && !shiftKey && /^Digit[1-5]$/.test(code) ? code.at(-1) : name;
}

// After a click, Enter must still accept, not press the same button again.
addEventListener("click", ({ detail, target }) => detail && target.closest("button, #stay")?.blur(), { capture: true });

addEventListener("keydown", (event) => {
  const key = keyOf(event);
  // Held on a button, Enter would press it again and again.
  if (key === "Enter" && event.repeat) event.preventDefault();
  const presses = ["Enter", " "].includes(key) && event.target.closest("button, a, summary, #stay");
  if (event.altKey || presses || $("dialog[open]")) return;
  if (event.target.closest("input:not(#stay), select")) {
    // Out of an empty search box, the next Esc goes back.
    if (key === "Escape" && !event.target.value) event.target.blur();
    return;
  }
  const binding = BINDINGS.find(({ keys, when = viewing }) => keys.includes(key) && when());
  if (binding) {
    event.preventDefault();
    if (!event.repeat || binding.repeats) binding.action(event);
  } else if ((key.length === 1 && key !== " ") || key === "Dead") {
    // The character goes to whatever has the focus once this event is over.
    const view = Object.keys(SEARCHES).find(showing);
    if (view) $(SEARCHES[view]).focus();
  }
});

const cap = (key) => el("kbd", {}, key.replace(/[^-]+/g, (part) => CAPS[part] ?? words(part)));
const listed = BINDINGS.filter(({ does }) => does);
$("#keys").append(...listed.flatMap(({ keys, does }) => [el("dt", {}, ...keys.map(cap)), el("dd", {}, does)]));
$("#open-help").onclick = help;
