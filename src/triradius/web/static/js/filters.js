// Which prints the gallery shows.

import { $, el } from "./dom.js";
import { needsReview, review } from "./review.js";
import { PATTERNS, UNUSABLE, glyph, number, words } from "./words.js";

const STATUSES = {
  "All prints": () => true,
  "To review": needsReview,
  Uncertain: (print) => print.status === "uncertain",
  Refused: (print) => print.status === "refused",
  Classified: (print) => print.status === "classified",
  Unreadable: (print) => print.status === "error",
  Reviewed: (print) => print.verdict,
  Corrected: (print) => print.verdict && print.verdict !== UNUSABLE && print.verdict !== print.label,
  Unusable: (print) => print.verdict === UNUSABLE,
};

const chosen = { status: STATUSES["All prints"], pattern: null };
const options = [];

const ofPattern = (pattern) => (print) => !pattern || (print.verdict ?? print.label) === pattern;

/** The test for the filters as they stand, or with one of them changed. */
export function matcher(change = {}) {
  const { status, pattern } = { ...chosen, ...change };
  const [inClass, text] = [ofPattern(pattern), $("#search").value.trim().toLowerCase()];
  return (print) => status(print) && inClass(print) && (!text || print.name.toLowerCase().includes(text));
}

export function paintFilters() {
  for (const { button, key, value } of options) {
    const count = review.prints.filter(matcher({ [key]: value })).length;
    button.lastChild.textContent = number(count);
    button.classList.toggle("none", count === 0);
    button.ariaPressed = chosen[key] === value;
  }
}

export function setUpFilters(changed) {
  function add(group, key, value, ...label) {
    const button = el("button", { className: "filter" }, ...label, el("span", { className: "figure" }));
    button.onclick = () => {
      chosen[key] = value;
      changed();
    };
    options.push({ button, key, value });
    $(group).append(button);
  }
  for (const [name, test] of Object.entries(STATUSES)) add("#status-filter", "status", test, name);
  add("#class-filter", "pattern", null, "All classes");
  for (const pattern of PATTERNS) add("#class-filter", "pattern", pattern, glyph(pattern), words(pattern));
  $("#search").oninput = changed;
}
