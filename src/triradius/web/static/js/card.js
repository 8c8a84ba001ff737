// One person's ten fingers, laid out as on a card, with their Henry line and NCIC code.

import { el, terms } from "./dom.js";
import { amend, review } from "./review.js";
import { tile } from "./tile.js";
import { open } from "./viewer.js";
import { MISSING, SCARRED, counted, fingerName, glyph, lower, words } from "./words.js";

/** What the codes of ANSI/NIST field 9.307 stand for. */
const CODES = {
  AU: "Arch, plain or tented",
  LS: "Left-slanted loop",
  RS: "Right-slanted loop",
  WU: "Whorl",
  XX: "The finger is amputated or missing",
  SR: "The finger is wholly scarred",
  UP: "The finger could not be printed",
  UC: "Not classified: the finger has no print that counts",
};

/** A word on a finger that has no print is kept with another print of the card. */
function absenceChoice(position, prints) {
  const said = ({ details }) => details.absent ?? {};
  const keeper = prints.find((print) => said(print)[position]) ?? prints.find((print) => print.status !== "error") ?? prints[0];
  const onchange = ({ target: { value } }) => amend(keeper, { absent: { ...said(keeper), [position]: value || undefined } });
  const options = ["", MISSING, SCARRED].map((value) => el("option", { value }, value ? words(value) : "Mark as…"));
  const list = el("select", { ariaLabel: `Mark the ${lower(fingerName(position))}`, onchange }, ...options);
  return Object.assign(list, { value: said(keeper)[position] ?? "" });
}

function finger(card, position, prints) {
  const { ids, why } = card.fingers[position - 1];
  const [print, ...others] = ids.map((id) => review.byId.get(id)).filter(Boolean);
  const tens = [card.codes, card.patterns, card.ridge_counts, card.subtypes, card.tracings];
  const [code, pattern, count, subtype, tracing] = tens.map((ten) => ten[position - 1]);
  const remarks = [pattern?.match(/^(ulnar|radial)/)?.[0], subtype && lower(subtype), tracing && `tracing ${tracing}`, count > 0 && `count ${count}`];
  const link = (other, i) => el("button", { className: "link", title: other.name, onclick: () => open("card", other) }, `Print ${i + 2}`);
  return el(
    "div",
    { className: "finger" },
    el("h3", {}, el("span", { className: "figure" }, position), fingerName(position)),
    print
      ? tile(print, () => open("card", print))
      : el("div", { className: "tile vacant" }, glyph(null), pattern ? words(pattern) : "No print", absenceChoice(position, prints)),
    el(
      "div",
      {},
      el("p", { className: "faint" }, [code, ...remarks.filter(Boolean)].join(" · ")),
      why && el("p", { className: "why" }, why),
      ...others.map(link),
    ),
  );
}

function searchList(id, title, codes, opened, className = "") {
  const items = el("ul", {}, ...codes.map((code) => el("li", {}, code)));
  return codes.length > 0 && el("details", { id, className, open: opened.includes(id) }, el("summary", {}, title), items);
}

/** The parts of the page for a `tenprint` row. `opened` names the lists that were open before. */
export function cardParts(card, prints, opened) {
  const code = (id, name, value) => el("div", { id, className: "code" }, el("span", {}, name), el("strong", {}, value ?? "–"));
  const index = (value) => value?.toFixed(value < 10 ? 2 : 0);
  const { primaries, references, henry } = card;
  const legend = [
    ...[...new Set(card.codes)].map((each) => [each, CODES[each]]),
    ["?", henry?.includes("?") ? "In the Henry line, a letter or a count that is not known. Open the print to set it." : null],
    ["No NCIC code", card.ncic ? null : "It needs all ten fingers, with each loop’s count and each whorl’s subtype and tracing."],
  ];
  const unknown = card.unknown_fingers.map((position) => lower(fingerName(position)));
  const unplaced = prints.filter(({ finger }) => !finger);
  const place = el("button", { className: "link", onclick: () => open("card", unplaced[0]) }, "Set their positions");
  const figures = [
    ["Keys to search", card.key_range?.join(" to ")],
    ["Finals to search", card.final_range?.join(" to ")],
    ["Patterns", ["arches", "loops", "whorls"].map((name) => `${words(name)} ${card[name]}`).join(", ")],
    ["Total ridge count", card.total_ridge_count],
    ["Pattern intensity", index(card.pattern_intensity)],
    ["Furuhata index", index(card.furuhata)],
    ["Dankmeijer index", index(card.dankmeijer)],
  ];
  return [
    el(
      "header",
      {},
      el("h2", {}, card.person),
      code("primary", "Primary", card.henry_primary),
      code("henry", "Henry line", henry),
      code("ncic", "NCIC", card.ncic),
    ),
    el("p", { className: "notes" }, card.message),
    unplaced.length > 0 && el("p", { className: "notes" }, `${counted(unplaced.length, "cut finger")} could not be placed. `, place),
    unknown.length > 0 && el("p", { className: "faint" }, `The codes need a class for the ${unknown.join(", ")}.`),
    searchList("references", `${counted(references.length, "other line")} to search, likeliest first${card.references_complete ? "" : ". There are more: search by the primaries"}`, references, opened),
    primaries.length > 1 && searchList("primaries", `${primaries.length} primaries to search, likeliest first`, primaries, opened, "short"),
    el("div", { className: "hands" }, ...card.fingers.map((_, i) => finger(card, i + 1, prints))),
    el("dl", { id: "codes" }, ...terms(legend)),
    el("dl", {}, ...terms(figures)),
  ].filter(Boolean);
}
