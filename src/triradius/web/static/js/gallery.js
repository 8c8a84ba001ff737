// The gallery. Only the rows in view exist, so its cost does not grow with the folder.

import { $, arrange, el } from "./dom.js";
import { EVERYTHING, clearFilters, matcher, paintFilters, setUpFilters } from "./filters.js";
import { needsReview, on, review } from "./review.js";
import { recaption, tile } from "./tile.js";
import { open } from "./viewer.js";
import { register, showing } from "./views.js";
import { counted, number } from "./words.js";

const [GAP, NARROWEST, CAPTION, SPARE_ROWS] = [12, 156, 54, 1];
const [scroller, sheet] = [$("#scroller"), $("#tiles")];

let prints = [];
let tiles = new Map();
let scrolled = 0;

function layOut() {
  if (!showing("gallery")) return;
  const columns = Math.max(1, Math.floor((sheet.clientWidth + GAP) / (NARROWEST + GAP)));
  const width = (sheet.clientWidth + GAP) / columns - GAP;
  const pitch = Math.round(width) + CAPTION + GAP;
  sheet.style.height = `${Math.ceil(prints.length / columns) * pitch}px`;
  scrolled = scroller.scrollTop;
  const first = Math.max(0, Math.floor(scrolled / pitch) - SPARE_ROWS) * columns;
  const end = (Math.ceil((scrolled + scroller.clientHeight) / pitch) + SPARE_ROWS) * columns;

  const visible = prints.slice(first, end);
  const before = tiles;
  tiles = new Map(visible.map((print) => [print, before.get(print) ?? tile(print, () => open("shown", print))]));
  arrange(sheet, [...tiles.values()]);
  [...tiles.values()].forEach((node, i) => {
    Object.assign(node.style, {
      left: `${((first + i) % columns) * (width + GAP)}px`,
      top: `${Math.floor((first + i) / columns) * pitch}px`,
      width: `${width}px`,
      height: `${pitch - GAP}px`,
    });
  });
}

/** Say when the filters keep prints from a search, or leave nothing at all. */
function paintHidden() {
  const asked = $("#search").value.trim() || prints.length === 0;
  const hidden = asked ? review.prints.filter(matcher(EVERYTHING)).length - prints.length : 0;
  const showAll = el("button", { className: "link", onclick: clearFilters }, "Clear the filters");
  $("#nothing").hidden = prints.length > 0 && hidden === 0;
  $("#nothing").replaceChildren(...(hidden ? [`The filters hide ${counted(hidden, "matching print")}. `, showAll] : ["No print matches."]));
}

function paint() {
  if (!showing("gallery")) return;
  prints = review.prints.filter(matcher());
  const doubtful = prints.filter(needsReview).length;
  $("#count").textContent = `${counted(prints.length, "print")}, least certain first`;
  $("#start").textContent = doubtful ? `Review ${number(doubtful)} doubtful` : "Look through";
  $("#start").disabled = prints.length === 0;
  paintHidden();
  paintFilters();
  layOut();
  for (const [print, node] of tiles) recaption(node, print);
}

/** Review the doubtful prints among those shown; all of them if none is doubtful. */
export function start() {
  const doubtful = prints.find(needsReview);
  if (doubtful) open("doubtful", doubtful);
  else if (prints.length) open("shown", prints.find((print) => !print.verdict) ?? prints[0]);
}

register("gallery", () => {
  scroller.scrollTop = scrolled;
  paint();
});
setUpFilters(() => {
  scroller.scrollTop = 0;
  paint();
});
on("prints", paint);
on("verdicts", paint);
scroller.onscroll = layOut;
new ResizeObserver(layOut).observe(scroller);
$("#start").onclick = start;
