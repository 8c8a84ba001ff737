// The model's answer for one print, beside the buttons that decide it.

import { showCard } from "./cards.js";
import { $, el, terms } from "./dom.js";
import { review } from "./review.js";
import { PATTERNS, UNUSABLE, badge, fingerName, glyph, percent, words } from "./words.js";

const choices = PATTERNS.map((pattern, i) => {
  const parts = { bar: el("span", { className: "bar" }), figure: el("span", { className: "figure" }) };
  const name = el("span", { className: "label" }, words(pattern));
  const button = el("button", { className: "choice" }, el("kbd", {}, i + 1), glyph(pattern), name, parts.figure, parts.bar);
  return { pattern, button, ...parts };
});

/** Whether the model's class names one pattern: a model of four classes has one name for both arches. */
export const acceptable = (print) => review.about.acceptable.includes(print.label);

function remark(print) {
  if (print.verdict && print.label) {
    return `The model says ${words(print.label).toLowerCase()}, ${percent(print.confidence)}.`;
  }
  if (print.message) return print.message;
  const others = print.candidates.slice(1).map((label) => words(label).toLowerCase());
  return others.length ? `Could also be ${others.join(" or ")}.` : "No other class needs searching.";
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
  $("#accept span").textContent = print.label ? `Accept ${words(print.label).toLowerCase()}` : "Accept the refusal";
  $("#accept").disabled = print.status !== "refused" && !acceptable(print);
  $("#unusable").ariaPressed = print.verdict === UNUSABLE;
  $("#facts").replaceChildren(
    ...terms([
      ["Card", print.card && el("button", { className: "link", onclick: () => showCard(print.card) }, print.person)],
      ["Finger", fingerName(print.finger)],
      ["Resolution", print.ppi && `${print.ppi} ppi`],
      ["Model", review.about.model],
    ]),
  );
}

export function setUpPanel(choose) {
  for (const { pattern, button } of choices) button.onclick = () => choose(pattern);
  $("#choices").append(...choices.map(({ button }) => button));
}
