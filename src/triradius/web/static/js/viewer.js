// Going through a run of prints, one at a time, and deciding each.

import { $, arrange, complain, el, toast } from "./dom.js";
import { acceptable, paintPanel, setUpPanel } from "./panel.js";
import { decide, on, review, undo } from "./review.js";
import { stagePrint } from "./stage.js";
import { thumbnail } from "./tile.js";
import { go, register, showing } from "./views.js";
import { UNUSABLE, number, printName, words } from "./words.js";

const [FETCHED_AHEAD, STRIP_BEHIND, STRIP_AHEAD] = [3, 3, 14];

/** The run keeps its order while it is open: decided prints stay, and new ones join its end. */
let run = [];
let belongs = () => false;
let at = 0;
let stripped = new Map();

export const currentPrint = () => run[at];

/** The places of the next few undecided prints, going round to the start. */
function undecidedAhead(count) {
  const found = [];
  for (let step = 1; step < run.length && found.length < count; step += 1) {
    const place = (at + step) % run.length;
    if (!run[place].verdict) found.push(place);
  }
  return found;
}

function paintStrip() {
  const before = stripped;
  const prints = run.slice(Math.max(0, at - STRIP_BEHIND), at + STRIP_AHEAD);
  const small = (print) => el("button", { title: printName(print), onclick: () => show(print) }, thumbnail(print));
  stripped = new Map(prints.map((print) => [print, before.get(print) ?? small(print)]));
  for (const [print, node] of stripped) {
    node.ariaCurrent = print === run[at];
    node.dataset.mark = print.verdict ? (print.verdict === UNUSABLE ? "✕" : "✓") : "";
  }
  arrange($("#strip"), [...stripped.values()]);
}

function paint() {
  if (!showing("viewer")) return;
  const print = run[at];
  if (!print) return go("gallery");
  const ahead = [at + 1, ...undecidedAhead(FETCHED_AHEAD)].map((place) => run[place]).filter(Boolean);
  stagePrint(print, ahead);
  paintPanel(print);
  paintStrip();
  const decided = run.reduce((sum, { verdict }) => sum + Boolean(verdict), 0);
  $("#name").textContent = $("#name").title = printName(print);
  $("#position").textContent = `${number(at + 1)} of ${number(run.length)}`;
  $("#previous").disabled = at === 0;
  $("#next").disabled = at === run.length - 1;
  $("#tally span").textContent = `${number(decided)} of ${number(run.length)} reviewed`;
  Object.assign($("#tally progress"), { max: run.length, value: decided });
}

function show(print) {
  if (!run.includes(print)) run.splice(at, 0, print);
  at = run.indexOf(print);
  if (showing("viewer")) paint();
  else go("viewer");
}

/** Start a run of the prints that pass `test`, at `first`. */
export function open(test, first, prints = review.prints.filter(test)) {
  [belongs, run, at] = [test, prints, 0];
  show(first);
}

export function move(step) {
  at = Math.max(0, Math.min(run.length - 1, at + step));
  paint();
}

/** An undo that is on its way. Keys pressed meanwhile are meant for the print that it brings back. */
let undoing = null;

export function choose(verdict) {
  if (undoing) return undoing.then(() => choose(verdict));
  const print = run[at];
  if (print.status === "error" && verdict !== UNUSABLE) return toast("This file cannot be read, so it takes no class.");
  const [next] = print.verdict && at + 1 < run.length ? [at + 1] : undecidedAhead(1);
  if (next === undefined) toast("That was the last one: every print here is reviewed.");
  at = next ?? at;
  $("#last").textContent = `Last: ${words(verdict).toLowerCase()} for ${printName(print)}`;
  decide(print, verdict).catch((error) => {
    $("#last").textContent = "";
    complain(new Error(`The decision on ${printName(print)} was not saved. ${error.message}`));
    if (review.byId.has(print.id)) show(print);
  });
}

export function accept() {
  if (undoing) return undoing.then(accept);
  const print = run[at];
  if (!print.label) choose(UNUSABLE);
  else if (acceptable(print)) choose(print.label);
  else toast("This model has one name for two classes here. Choose with 1 to 5.");
}

export function undoLast() {
  if (undoing) return undoing.then(undoLast);
  undoing = undo()
    .then(bringBack, (error) => toast(error.message))
    .finally(() => (undoing = null));
}

function bringBack(print) {
  if (!print) return;
  $("#last").textContent = `Undone: ${printName(print)}`;
  if (showing("viewer")) show(print);
  else open(() => false, print);
}

function catchUp() {
  const [print, known] = [run[at], new Set(run)];
  run = [...run.filter(({ id }) => review.byId.has(id)), ...review.prints.filter((one) => !known.has(one) && belongs(one))];
  at = run.indexOf(print);
  // The print on show has gone. The next key must not land on whichever took its place.
  if (at < 0 && showing("viewer")) toast("That file, or the model, has changed. The gallery shows how things stand.");
  paint();
}

register("viewer", () => {
  paint();
  $("#stage").focus({ preventScroll: true });
});
setUpPanel(choose);
on("verdicts", paint);
on("prints", catchUp);
$("#back").onclick = () => history.back();
$("#previous").onclick = () => move(-1);
$("#next").onclick = () => move(1);
$("#accept").onclick = accept;
$("#unusable").onclick = () => choose(UNUSABLE);
$("#undo").onclick = undoLast;
