// The model's answer for one print, beside the buttons that decide it.

import { showCard } from "./cards.js";
import { $, el, terms } from "./dom.js";
import { pictures } from "./pictures.js";
import { review } from "./review.js";
import { removeFile } from "./uploads.js";
import { MISSING, PATTERNS, SCARRED, UNUSABLE, badge, glyph, lower, percent, words } from "./words.js";

const NO_CLASS = [UNUSABLE, MISSING, SCARRED];

const choices = PATTERNS.map((pattern, i) => {
  const parts = { bar: el("span", { className: "bar" }), figure: el("span", { className: "figure" }) };
  const name = el("span", { className: "label" }, words(pattern));
  const button = el("button", { className: "choice" }, el("kbd", {}, i + 1), glyph(pattern), name, parts.figure, parts.bar);
  return { pattern, button, ...parts };
});

/** Whether the model's class names one pattern: a model of four classes has one name for both arches. */
export const acceptable = (print) => review.about.acceptable.includes(print.label);

function remark(print) {
  if (print.verdict && print.label) return `The model says ${lower(print.label)}, ${percent(print.confidence)}.`;
  if (print.message) return print.message;
  const others = print.candidates.slice(1).map(lower);
  return others.length ? `Could also be ${others.join(" or ")}.` : "No other class needs searching.";
}

function acceptance({ verdict, label }) {
  if (verdict) return `Keep ${lower(verdict)}`;
  return label ? `Accept ${lower(label)}` : "Accept the refusal";
}

/** The slap or card that a finger was cut from, with its box, by which to check its position. */
function origin(print) {
  const box = el("span", { className: "origin" });
  const add = (image) => image && box.append(image.cloneNode());
  pictures.page.load(print, () => box.isConnected).then(add, () => {});
  return box;
}

export function paintPanel(print) {
  const headline = words(print.verdict ?? print.label ?? print.reason);
  $("#answer").replaceChildren(badge(print), el("h2", {}, headline), el("p", {}, remark(print)));
  for (const { pattern, button, bar, figure } of choices) {
    const share = print.probabilities?.[pattern];
    bar.style.scale = `${share ?? 0} 1`;
    figure.textContent = share == null ? "" : percent(share);
    button.classList.toggle("candidate", print.candidates.includes(pattern));
    button.ariaPressed = print.verdict === pattern;
    button.disabled = print.status === "error";
  }
  $("#accept span").textContent = acceptance(print);
  $("#accept").disabled = !print.verdict && print.status !== "refused" && !acceptable(print);
  for (const verdict of NO_CLASS) $(`#${verdict}`).ariaPressed = print.verdict === verdict;
  const link = (onclick, text) => el("button", { className: "link", onclick }, text);
  $("#facts").replaceChildren(
    ...terms([
      ["Card", print.card && link(() => showCard(print.card), print.person)],
      ["Cut from", print.box && origin(print)],
      ["Mirrored", print.mirrored ? "Shown as the print that it would leave" : null],
      ["Resolution", print.ppi && `${print.ppi} ppi${print.ppi_guessed ? ", guessed" : ""}`],
      ["Dropped file", print.dropped ? link(() => removeFile(print), "Remove") : null],
    ]),
  );
}

export function setUpPanel(choose) {
  for (const { pattern, button } of choices) button.onclick = (event) => choose(pattern, event);
  for (const verdict of NO_CLASS) $(`#${verdict}`).onclick = (event) => choose(verdict, event);
  $("#choices").append(...choices.map(({ button }) => button));
}
