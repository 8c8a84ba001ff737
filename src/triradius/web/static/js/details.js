// What an examiner can set beside the class: count, subtype, tracing, second class and position.

import { $, el } from "./dom.js";
import { PATTERNS, fingerName, words } from "./words.js";

const LOOPS = ["left_loop", "right_loop"];
const TRACINGS = { I: "Inner", M: "Meeting", O: "Outer" };
const POSITIONS = Array.from({ length: 10 }, (_, i) => i + 1);

const classOf = (print) => print.verdict ?? print.label;
const isWhorl = (print) => classOf(print) === "whorl";

/** Each field, when it applies, and its values by name. An empty one shows what holds if nothing is set. */
const FIELDS = {
  ridge_count: { applies: (print) => isWhorl(print) || LOOPS.includes(classOf(print)), name: String, read: Number },
  subtype: { applies: isWhorl, values: ["plain", "central_pocket", "double_loop", "accidental"], name: words },
  tracing: { applies: isWhorl, values: Object.keys(TRACINGS), name: (tracing) => TRACINGS[tracing] },
  second_label: { applies: (print) => PATTERNS.includes(classOf(print)), values: PATTERNS, name: words },
  finger: { applies: (print) => print.status !== "error", values: POSITIONS, name: fingerName, read: Number },
};

const input = (key) => $(`#set-${key}`);
let current = null;

function unset(key, print, marks) {
  const { name } = FIELDS[key];
  if (key === "second_label") return "None";
  if (key === "finger") return `${name(print.read_finger) ?? "Not known"} (as read)`;
  if (!marks) return "…";
  return marks[key] == null ? "Not measured" : `${name(marks[key])} (measured)`;
}

/** `marks` is null until they have arrived. */
export function paintDetails(print, marks) {
  const details = Object.assign({}, print.details, ...print.pending);
  for (const [key, { applies, values }] of Object.entries(FIELDS)) {
    const field = input(key);
    field.closest("label").hidden = !applies(print);
    if (values) field.options[0].text = unset(key, print, marks);
    else field.placeholder = unset(key, print, marks);
    if (print !== current || document.activeElement !== field) field.value = details[key] ?? "";
  }
  for (const option of input("second_label").options) option.disabled = option.value === classOf(print);
  $("#disagreement").hidden = marks?.marks_agree !== false;
  $("#reset-points").disabled = !details.points;
  current = print;
}

/** Save what is half typed, for the print that it was typed for. Called before another comes up. */
export function finishTyping() {
  if (document.activeElement?.closest("#details")) $("#stage").focus({ preventScroll: true });
}

export function setUpDetails(save) {
  let byPointer = false;
  $("#details").onpointerdown = () => (byPointer = true);
  $("#details").onkeydown = ({ key, target }) => {
    byPointer = false;
    if (key === "Escape") target.value = current.details[target.name] ?? "";
    if (key === "Escape" || (key === "Enter" && target.matches("input"))) finishTyping();
  };
  for (const [key, { values, name, read = String }] of Object.entries(FIELDS)) {
    const field = input(key);
    if (values) field.append(el("option", { value: "" }), ...values.map((value) => el("option", { value }, name(value))));
    field.onchange = () => {
      if (!field.reportValidity()) return;
      const value = field.value === "" ? null : read(field.value);
      // "This class, or else that one" is a word on both.
      save(key === "second_label" && value ? { verdict: classOf(current), [key]: value } : { [key]: value });
      // A list that kept the focus would take the next class key for a choice of its own.
      if (byPointer) finishTyping();
    };
  }
}
