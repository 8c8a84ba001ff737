// How classes, statuses, fingers and numbers are shown.

import { el } from "./dom.js";

/** In the order of the keys 1 to 5. */
export const PATTERNS = ["arch", "tented_arch", "left_loop", "right_loop", "whorl"];
export const UNUSABLE = "unusable";

const FINGERS = ["thumb", "index", "middle", "ring", "little"];
const OTHER_POSITIONS = ["Plain right thumb", "Plain left thumb", "Right slap", "Left slap", "Both thumbs"];
const STATUSES = { classified: "Classified", uncertain: "Uncertain", refused: "Refused", error: "Unreadable" };

export const words = (code) => code[0].toUpperCase() + code.slice(1).replaceAll("_", " ");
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
  return `${print.name} · ${fingerName(print.finger) ?? `print ${print.index + 1}`}`;
}

export function glyph(label) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  use.setAttribute("href", `#${PATTERNS.includes(label) ? label : "none"}`);
  svg.setAttribute("class", "glyph");
  svg.setAttribute("aria-hidden", "true");
  svg.append(use);
  return svg;
}

/** Where a print stands: the examiner's word if there is one, else the model's status. */
export function badge(print) {
  if (!print.verdict) return el("span", { className: `badge ${print.status}` }, STATUSES[print.status]);
  if (print.verdict === UNUSABLE) return el("span", { className: "badge unusable" }, "✕ Unusable");
  return el("span", { className: "badge reviewed" }, print.verdict === print.label ? "✓ Accepted" : "✓ Corrected");
}
