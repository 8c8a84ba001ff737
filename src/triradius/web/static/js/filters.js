// Which prints the gallery shows. The tab remembers it across a reload.

import { $, el } from "./dom.js";
import { needsReview, review } from "./review.js";
import { PATTERNS, finder, fingerName, folded, glyph, number, printName, words } from "./words.js";

const STATUSES = {
  "All prints": () => true,
  "To review": needsReview,
  Uncertain: (print) => print.status === "uncertain",
  Refused: (print) => print.status === "refused",
  Classified: (print) => print.status === "classified",
  Unreadable: (print) => print.status === "error",
  Reviewed: (print) => print.verdict,
  Corrected: (print) => PATTERNS.includes(print.verdict) && print.verdict !== print.label,
  Unusable: (print) => print.verdict && !PATTERNS.includes(print.verdict),
};

export const EVERYTHING = { status: "All prints", pattern: null };

const chosen = { ...EVERYTHING, text: "", ...JSON.parse(sessionStorage.getItem("filters")) };
const options = [];
let changed;

const searched = (print) => (print.searched ??= folded(`${printName(print)} ${print.person ?? ""} ${fingerName(print.finger) ?? ""}`));

/** The test for the filters as they stand, or with some of them changed. */
export function matcher(change = {}) {
  const { status, pattern, text } = { ...chosen, ...change };
  const [hasStatus, found] = [STATUSES[status], finder(text)];
  return (print) => hasStatus(print) && (!pattern || (print.verdict ?? print.label) === pattern) && (!text || found(searched(print)));
}

function choose(change) {
  sessionStorage.setItem("filters", JSON.stringify(Object.assign(chosen, change)));
  changed();
}

export const clearFilters = () => choose(EVERYTHING);

export function paintFilters() {
  for (const { button, key, value } of options) {
    const count = review.prints.filter(matcher({ [key]: value })).length;
    button.lastChild.textContent = number(count);
    button.classList.toggle("none", count === 0);
    button.ariaPressed = chosen[key] === value;
  }
}

export function setUpFilters(listener) {
  function add(group, key, value, ...label) {
    const onclick = () => choose({ [key]: value });
    const button = el("button", { className: "filter", onclick }, ...label, el("span", { className: "figure" }));
    options.push({ button, key, value });
    $(group).append(button);
  }
  changed = listener;
  for (const name of Object.keys(STATUSES)) add("#status-filter", "status", name, name);
  add("#class-filter", "pattern", null, "All classes");
  for (const pattern of PATTERNS) add("#class-filter", "pattern", pattern, glyph(pattern), words(pattern));
  $("#search").value = chosen.text;
  $("#search").oninput = ({ target }) => choose({ text: target.value });
}
