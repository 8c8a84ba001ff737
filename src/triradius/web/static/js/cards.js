// One person's ten fingers, laid out as on a card, with their Henry codes.

import { post } from "./api.js";
import { $, complain, el, terms } from "./dom.js";
import { needsReview, on, review, settled } from "./review.js";
import { tile } from "./tile.js";
import { open } from "./viewer.js";
import { go, register, showing } from "./views.js";
import { counted, fingerName, glyph, number, words } from "./words.js";

const [LISTED, PRIMARIES_SHOWN] = [300, 12];
const byName = new Intl.Collator("en", { numeric: true }).compare;

let cards = new Map();
let chosen = null;
let asked = 0;

export function showCard(card) {
  chosen = card;
  if (showing("cards")) paint();
  else go("cards");
}

function paintList() {
  const text = $("#card-search").value.trim().toLowerCase();
  const found = [...cards].filter(([card]) => card.toLowerCase().includes(text));
  const buttons = found.slice(0, LISTED).map(([card, prints]) => {
    const doubtful = prints.filter(needsReview).length;
    return el(
      "button",
      { className: "filter", title: card, ariaPressed: card === chosen, onclick: () => showCard(card) },
      el("span", { className: "name" }, prints[0].person),
      doubtful > 0 && el("span", { className: "badge uncertain", title: `${doubtful} to review` }, doubtful),
    );
  });
  const more = found.length > LISTED && el("p", { className: "empty" }, `and ${number(found.length - LISTED)} more`);
  $("#card-list").replaceChildren(...buttons, more || "");
}

function finger(card, i, run) {
  const [print, ...others] = card.prints[i].map((id) => review.byId.get(id)).filter(Boolean);
  const vacant = el("div", { className: "tile vacant" }, glyph(null), card.classes[i] ? "Missing" : "No print");
  const loop = card.patterns[i]?.match(/^(ulnar|radial)/)?.[0];
  const remarks = [card.codes[i], loop, others.length && counted(others.length, "other print")];
  return el(
    "div",
    { className: "finger" },
    el("h3", {}, el("span", { className: "figure" }, i + 1), fingerName(i + 1)),
    print ? tile(print, () => open(() => false, print, run)) : vacant,
    el("p", { className: "faint" }, remarks.filter(Boolean).join(" · ")),
  );
}

function search({ primaries }) {
  if (primaries.length === 0) return "No finger has a class.";
  if (primaries.length === 1) return "No other primary needs searching.";
  const rest = primaries.length - PRIMARIES_SHOWN;
  return `Search ${primaries.slice(0, PRIMARIES_SHOWN).join(", ")}${rest > 0 ? ` and ${number(rest)} more` : ""}.`;
}

async function paintCard() {
  const [turn, prints] = [++asked, cards.get(chosen)];
  await settled();
  const card = await post("card", { ids: prints.map(({ id }) => id) });
  if (turn !== asked) return;
  const run = prints.toSorted((a, b) => a.finger - b.finger);
  const code = (name, value) => el("div", { className: "code" }, el("span", {}, name), el("strong", {}, value ?? "–"));
  const index = (value) => value?.toFixed(value < 10 ? 2 : 0);
  $("#card").replaceChildren(
    el("header", {}, el("h2", {}, card.person), code("Henry primary", card.henry_primary), code("Secondary", card.henry_secondary)),
    el("p", { className: "faint" }, search(card)),
    el("p", { className: "notes" }, card.message),
    el("div", { className: "hands" }, ...card.prints.map((_, i) => finger(card, i, run))),
    el(
      "dl",
      {},
      ...terms([
        ["Patterns", ["arches", "loops", "whorls"].map((name) => `${words(name)} ${card[name]}`).join(", ")],
        ["Pattern intensity", index(card.pattern_intensity)],
        ["Furuhata index", index(card.furuhata)],
        ["Dankmeijer index", index(card.dankmeijer)],
      ]),
    ),
  );
}

function paint() {
  if (!showing("cards")) return;
  const groups = Map.groupBy(review.prints.filter(({ card }) => card), ({ card }) => card);
  cards = new Map([...groups].sort(([, a], [, b]) => byName(a[0].person, b[0].person)));
  if (!cards.has(chosen)) chosen = cards.keys().next().value;
  paintList();
  if (chosen) return paintCard().catch(complain);
  const advice = "No cards yet. Add ANSI/NIST records, or images named by person and finger: 017_03.png, ann/right_index.png.";
  $("#card").replaceChildren(el("p", { className: "empty" }, advice));
}

register("cards", paint);
on("prints", paint);
on("verdicts", paint);
$("#card-search").oninput = paintList;
