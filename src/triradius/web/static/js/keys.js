// The keyboard, and the help that lists it.

import { showCard } from "./cards.js";
import { $, el } from "./dom.js";
import { start } from "./gallery.js";
import { toggleOverlay } from "./stage.js";
import { accept, choose, currentPrint, move, undoLast } from "./viewer.js";
import { showing } from "./views.js";
import { PATTERNS, UNUSABLE, words } from "./words.js";
import { fit, turn, zoomIn, zoomOut } from "./zoom.js";

const CAPS = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };

const help = () => $("#help").showModal();
const card = () => currentPrint().card && showCard(currentPrint().card);

/** A key works in the viewer unless `view` says otherwise, and is ignored when held down unless it `repeats`. */
const BINDINGS = [
  { keys: ["Enter"], does: "Start reviewing, from the gallery", action: start, view: "gallery" },
  { keys: ["Enter", "a", " "], does: "Accept the model’s answer", action: accept },
  ...PATTERNS.map((pattern, i) => ({ keys: [`${i + 1}`], does: words(pattern), action: () => choose(pattern) })),
  { keys: ["x"], does: "Mark as unusable", action: () => choose(UNUSABLE) },
  { keys: ["u", "z"], does: "Undo the last decision", action: undoLast, view: "any" },
  { keys: ["ArrowLeft"], does: "Previous print", action: () => move(-1), repeats: true },
  { keys: ["ArrowRight"], does: "Next print, without deciding", action: () => move(1), repeats: true },
  { keys: ["o"], does: "Overlay on and off", action: toggleOverlay },
  { keys: ["+", "="], does: "Zoom in (or scroll; drag to move)", action: zoomIn, repeats: true },
  { keys: ["-"], does: "Zoom out", action: zoomOut, repeats: true },
  { keys: ["0"], does: "Fit", action: fit },
  { keys: ["r"], does: "Turn the picture", action: turn },
  { keys: ["c"], does: "Show this print’s card", action: card },
  { keys: ["Escape"], does: "Back", action: () => history.back() },
  { keys: ["?"], does: "This help", action: help, view: "any" },
];

function keyOf({ key, code, shiftKey }) {
  // On some layouts, such as the French, the digits otherwise need Shift.
  if (/^Digit[1-5]$/.test(code) && !shiftKey) return code.at(-1);
  return key.length === 1 ? key.toLowerCase() : key;
}

// After a click, Enter must still accept, not press the same button again.
addEventListener("click", ({ detail, target }) => detail && target.closest("button")?.blur(), { capture: true });

addEventListener("keydown", (event) => {
  const key = keyOf(event);
  const modified = event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z");
  const pressesButton = ["Enter", " "].includes(key) && event.target.closest("button, a");
  if (modified || pressesButton || event.target.closest("input") || $("dialog[open]")) return;
  const binding = BINDINGS.find(({ keys, view = "viewer" }) => keys.includes(key) && (view === "any" || showing(view)));
  if (!binding) return;
  event.preventDefault();
  if (!event.repeat || binding.repeats) binding.action();
});

const cap = (key) => el("kbd", {}, CAPS[key] ?? words(key));
$("#keys").append(...BINDINGS.flatMap(({ keys, does }) => [el("dt", {}, ...keys.map(cap)), el("dd", {}, does)]));
$("#open-help").onclick = help;
