// The list of cards, and fetching the one that is chosen.

import { post } from "./api.js";
import { cardParts } from "./card.js";
import { $, el } from "./dom.js";
import { needsReview, on, review, settled } from "./review.js";
import { go, place, register, showing } from "./views.js";
import { finder, folded, number } from "./words.js";

const LISTED = 300;
const byName = new Intl.Collator("en", { numeric: true }).compare;
const sheet = $("#card");

let cards = new Map();
let chosen = null;
/** The card whose name is on the sheet, and whether one is being fetched, or should be again. */
let onSheet = null;
let [fetching, outdated] = [false, false];

export function showCard(card) {
  const there = showing("cards");
  go("cards", { card });
  if (there) paint();
}

function paintList() {
  const matches = finder($("#card-search").value);
  const found = [...cards].filter(([, [{ person, name }]]) => matches(folded(`${person} ${name}`)));
  const buttons = found.slice(0, LISTED).map(([card, prints]) => {
    const doubtful = prints.filter(needsReview).length;
    return el(
      "button",
      { className: "filter", title: prints[0].name, ariaPressed: card === chosen, onclick: () => showCard(card) },
      el("span", { className: "name" }, prints[0].person),
      doubtful > 0 && el("span", { className: "badge uncertain", title: `${doubtful} to review` }, doubtful),
    );
  });
  const more = found.length > LISTED && el("p", { className: "empty" }, `and ${number(found.length - LISTED)} more`);
  $("#card-list").replaceChildren(...buttons, more || "");
}

/** Put up a person's name with a sentence, and nothing of any earlier card. */
function paintInstead(...sentence) {
  onSheet = chosen;
  const name = cards.has(chosen) ? el("h2", {}, cards.get(chosen)[0].person) : "";
  sheet.replaceChildren(name, el("p", { className: "empty" }, ...sentence));
}

/** One request at a time, since each measures a person's prints. An answer that is out of date is never shown. */
async function fetchCard() {
  outdated = true;
  if (fetching) return;
  fetching = sheet.ariaBusy = true;
  while (outdated && cards.has(chosen)) {
    await settled();
    outdated = false;
    const [card, prints] = [chosen, cards.get(chosen) ?? []];
    const current = () => card === chosen && !outdated;
    try {
      const row = await post("card", { ids: prints.map(({ id }) => id) });
      const opened = [...sheet.querySelectorAll("details[open]")].map(({ id }) => id);
      if (current()) sheet.replaceChildren(...cardParts(row, prints, opened));
    } catch (error) {
      const retry = el("button", { className: "link", onclick: fetchCard }, "Try again");
      if (current()) paintInstead(`This card cannot be shown. ${error.message} `, retry);
    }
  }
  fetching = sheet.ariaBusy = false;
}

let fetched = "";

function paint() {
  if (!showing("cards")) return;
  const groups = Map.groupBy(review.prints.filter(({ card }) => card), ({ card }) => card);
  cards = new Map([...groups].sort(([, a], [, b]) => byName(a[0].person, b[0].person)));
  chosen = [place.card, chosen].find((card) => cards.has(card)) ?? cards.keys().next().value;
  paintList();
  if (!chosen) {
    return paintInstead("No cards yet. Add card scans, ANSI/NIST records, or images named by person and finger: 017_03.png, ann/right_index.png.");
  }
  if (chosen !== onSheet) paintInstead("Reading the card…");
  // Other people's prints keep arriving during a scan, and change nothing here.
  const state = `${review.about.last_scan?.number} ${cards.get(chosen).map(({ id, decision }) => [id, decision])}`;
  if (state !== fetched || !sheet.querySelector(".hands")) fetchCard();
  fetched = state;
}

register("cards", () => {
  onSheet = null;
  paint();
});
on("prints", paint);
on("verdicts", paint);
$("#card-search").oninput = paintList;
