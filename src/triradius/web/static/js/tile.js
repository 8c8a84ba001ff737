// A print in small: the gallery, the strip and the card all show these.

import { el } from "./dom.js";
import { pictures } from "./pictures.js";
import { PATTERNS, badge, glyph, percent, printName, words } from "./words.js";

export function thumbnail(print) {
  const box = el("span", { className: "thumbnail" });
  const missing = () => box.append(glyph(null));
  if (print.status === "error") missing();
  else {
    pictures.thumbnail
      .load(print, () => box.isConnected)
      .then((image) => image && box.append(image.cloneNode()), missing);
  }
  return box;
}

function caption(print) {
  const label = print.verdict ?? print.label;
  return el(
    "span",
    { className: "caption" },
    el(
      "span",
      { className: "class" },
      PATTERNS.includes(label) && glyph(label),
      el("strong", {}, words(label ?? print.reason)),
    ),
    el("span", { className: "name" }, el("bdi", {}, printName(print))),
    !print.verdict && print.label && el("span", { className: "badge figure" }, percent(print.confidence)),
    badge(print),
  );
}

export function tile(print, onclick) {
  const node = el("button", { className: "tile", title: printName(print), onclick }, thumbnail(print), caption(print));
  node.dataset.id = print.id;
  return node;
}

/** Bring a tile's words up to date without loading its picture again. */
export const recaption = (node, print) => node.lastChild.replaceWith(caption(print));
