// How classes, statuses, fingers and numbers are shown.

import { el, svg } from "./dom.js";

/** In the order of the keys 1 to 5. */
export const PATTERNS = ["arch", "tented_arch", "left_loop", "right_loop", "whorl"];
/** The verdicts that are no class. */
export const [UNUSABLE, MISSING, SCARRED] = ["unusable", "missing", "scarred"];

const FINGERS = ["thumb", "index", "middle", "ring", "little"];
const OTHER_POSITIONS = ["Plain right thumb", "Plain left thumb", "Right slap", "Left slap", "Both thumbs"];
const STATUSES = { classified: "Classified", uncertain: "Uncertain", refused: "Refused", error: "Unreadable" };

export const words = (code) => code[0].toUpperCase() + code.slice(1).replaceAll("_", " ");
export const lower = (code) => words(code).toLowerCase();
export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export function percent(share) {
  if (share > 0.99) return ">99%";
  return share < 0.01 ? "<1%" : `${Math.round(share * 100)}%`;
}

export function fingerName(position) {
  if (!position) return null;
  if (position > 10) return OTHER_POSITIONS[position - 11] ?? null;
  return `${position <= 5 ? "Right" : "Left"} ${FINGERS[(position - 1) % 5]}`;
}

/** The file's name, and which of its prints this is if it holds several. */
export function printName(print) {
  if (!print.several) return print.name;
  const counting = print.part == null ? `print ${print.index + 1}` : `image ${print.index + 1}, finger ${print.part + 1}`;
  // A card holds each finger twice: rolled, and in a slap.
  return `${print.name} · ${fingerName(print.finger) ?? counting}${print.plain && print.finger <= 10 ? ", slap" : ""}`;
}

const CHANGES = {
  verdict: (verdict) => verdict && lower(verdict),
  second_label: (label) => (label ? `second class ${lower(label)}` : "no second class"),
  ridge_count: (count) => `count ${count ?? "as measured"}`,
  subtype: (subtype) => `subtype ${lower(subtype ?? "as measured")}`,
  tracing: (tracing) => `tracing ${tracing ?? "as measured"}`,
  finger: (position) => `position ${lower(fingerName(position) ?? "as read")}`,
  points: (points) => (points ? "cores and deltas" : "cores and deltas as found"),
  absent: () => "the card’s missing and scarred fingers",
};

/** What a decision set, such as "whorl, tracing I". */
export function changeName(change) {
  const parts = Object.entries(change).map(([key, value]) => CHANGES[key]?.(value));
  return parts.filter(Boolean).join(", ") || "the decision";
}

/** A test of whether a text holds every word of `query`. Give it texts that `folded` has been over. */
export function finder(query) {
  const wanted = folded(query).split(/\s+/);
  return (text) => wanted.every((word) => text.includes(word));
}

/** Without case or accents, however the accents were composed. */
export const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export function glyph(label) {
  return svg("svg", { class: "glyph", "aria-hidden": true }, svg("use", { href: `#${PATTERNS.includes(label) ? label : "none"}` }));
}

/** Where a print stands: the examiner's word if there is one, else the model's status. */
export function badge(print) {
  if (!print.verdict) return el("span", { className: `badge ${print.status}` }, STATUSES[print.status]);
  if (!PATTERNS.includes(print.verdict)) return el("span", { className: "badge unusable" }, `✕ ${words(print.verdict)}`);
  return el("span", { className: "badge reviewed" }, print.verdict === print.label ? "✓ Accepted" : "✓ Corrected");
}
