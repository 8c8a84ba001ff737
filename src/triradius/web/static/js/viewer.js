// Going through a run of prints, one at a time, and deciding each.

import { showCard } from "./cards.js";
import { finishTyping, setUpDetails } from "./details.js";
import { $, arrange, el, toast } from "./dom.js";
import { matcher } from "./filters.js";
import { acceptable, paintPanel, setUpPanel } from "./panel.js";
import { finishEditing, setUpPoints } from "./points.js";
import { amend, needsReview, on, retrace, review } from "./review.js";
import { meant, surprise, unseen } from "./seen.js";
import { absence, stagePrint } from "./stage.js";
import { thumbnail } from "./tile.js";
import { abandon, back, go, place, register, remember, showing } from "./views.js";
import { PATTERNS, UNUSABLE, changeName, counted, number, printName } from "./words.js";

const [FETCHED_AHEAD, STRIP_BEHIND, STRIP_AHEAD] = [3, 3, 14];

/** The test for each kind of run, given its first print. */
const RUNS = {
  shown: () => matcher(),
  doubtful: (_, shown = matcher()) => (print) => shown(print) && needsReview(print),
  card: (first) => (print) => print.card === first.card,
};

/** The run keeps its order while it is open: decided prints stay, and new ones join its end. */
let run = [];
let belongs = () => false;
let current = null;
let stripped = new Map();

export const currentPrint = () => current;

/** The next few undecided prints, going round to the start. */
function undecidedAhead(count) {
  const [at, found] = [run.indexOf(current), []];
  for (let step = 1; step < run.length && found.length < count; step += 1) {
    const print = run[(at + step) % run.length];
    if (!print.verdict) found.push(print);
  }
  return found;
}

function paintStrip(at) {
  const before = stripped;
  const prints = run.slice(Math.max(0, at - STRIP_BEHIND), at + STRIP_AHEAD);
  const small = (print) => el("button", { title: printName(print), onclick: () => show(print) }, thumbnail(print));
  stripped = new Map(prints.map((print) => [print, before.get(print) ?? small(print)]));
  for (const [print, node] of stripped) {
    node.ariaCurrent = print === current;
    node.dataset.mark = print.verdict ? (PATTERNS.includes(print.verdict) ? "✓" : "✕") : "";
  }
  arrange($("#strip"), [...stripped.values()]);
}

function paint() {
  if (!showing("viewer") || !current) return;
  const at = run.indexOf(current);
  stagePrint(current, [run[at + 1], ...undecidedAhead(FETCHED_AHEAD)].filter(Boolean));
  paintPanel(current);
  paintStrip(at);
  const decided = run.reduce((sum, { verdict }) => sum + Boolean(verdict), 0);
  $("#name").textContent = $("#name").title = printName(current);
  $("#position").textContent = `${number(at + 1)} of ${number(run.length)}`;
  $("#previous").disabled = at === 0;
  $("#next").disabled = at === run.length - 1;
  $("#tally span").textContent = `${number(decided)} of ${number(run.length)} reviewed`;
  Object.assign($("#tally progress"), { max: run.length, value: decided });
}

/** Make another print the current one, without painting. What is half done is saved for the one that it is about. */
function turnTo(print) {
  if (print !== current) {
    finishEditing();
    finishTyping();
  }
  if (!run.includes(print)) run.splice(Math.max(0, run.indexOf(current)), 0, print);
  current = print;
  if (showing("viewer")) remember({ print: print.id });
}

function show(print) {
  turnTo(print);
  paint();
}

function begin(kind, first) {
  belongs = RUNS[kind](first);
  run = review.prints.filter(belongs);
  if (kind === "card") run.sort((a, b) => a.finger - b.finger);
  turnTo(first);
}

/** Start a run at the print `first`: of the prints "shown" in the gallery, the "doubtful" of those, or its "card". */
export function open(kind, first) {
  if (!review.byId.has(first.id)) return toast(`${first.name} is no longer under review.`);
  begin(kind, first);
  go("viewer", { run: kind, print: first.id });
  paint();
}

export const move = (step) => show(run[run.indexOf(current) + step] ?? current);

const say = (text) => ($("#last").textContent = text);

async function save(change, print = current) {
  say(`Last: ${changeName(change)} for ${printName(print)}`);
  if (await amend(print, change)) return;
  say("");
  // The list of losses moves the buttons. The first loss also brings its print back; the list leads to the others.
  surprise();
  if (review.lost.length === 1 && showing("viewer") && review.byId.has(print.id)) show(print);
}

/** How many steps of undo or redo are on their way. Each brings up a print that has not been seen yet. */
let retracing = 0;

function mayDecide(event) {
  if (meant(event) && !retracing) return true;
  say(`Nothing was decided. ${absence() ?? "The picture had only just come up."}`);
  return false;
}

function advance() {
  if ($("#stay").checked) return;
  const next = (current.verdict && run[run.indexOf(current) + 1]) || undecidedAhead(1)[0];
  if (next) return turnTo(next);
  const others = review.prints.filter((print) => print !== current && needsReview(print)).length;
  toast(others ? `That was the last of these. The gallery has ${counted(others, "more doubtful print")}.` : "That was the last one.");
}

export function choose(verdict, event) {
  if (!mayDecide(event)) return;
  const print = current;
  if (print.status === "error" && PATTERNS.includes(verdict)) return toast("This file cannot be read, so it takes no class.");
  advance();
  if (verdict === print.verdict) paint();
  else save({ verdict }, print);
}

/** Keep the examiner's own verdict if there is one, and else take the model's. */
export function accept(event) {
  if (current.verdict || !current.label) choose(current.verdict ?? UNUSABLE, event);
  else if (acceptable(current)) choose(current.label, event);
  else toast("This model has one name for two classes here. Choose with 1 to 5.");
}

/** "undo" or "redo" the last decision, say which it was, and go to its print. */
export async function stepHistory(step) {
  finishEditing();
  retracing += 1;
  try {
    const { print, name, change } = await retrace(step);
    const what = `${step === "undo" ? "Undone" : "Redone"}: ${changeName(change)} for ${print ? printName(print) : name}`;
    say(what);
    toast(print ? `${what}.` : `${what}, whose file is not under review now.`);
    if (print?.card && "absent" in change) showCard(print.card);
    else if (print && showing("viewer")) show(print);
    else if (print) open("doubtful", print);
    else surprise();
  } catch (error) {
    toast(error.message);
    surprise();
  } finally {
    retracing -= 1;
  }
}

/** Bring the run up to date with the server's prints, and with the history's entry after Back or a reload. */
function catchUp() {
  if (!showing("viewer")) return;
  const print = review.byId.get(place.print);
  if (!print) {
    // The print on show has gone. The next key must not land on whichever took its place.
    current = null;
    unseen();
    if (!review.loaded) return;
    toast("That file, or the model, has changed. The gallery shows how things stand.");
    return abandon();
  }
  if (print !== current) begin(place.run, print);
  const known = new Set(run);
  run = [...run.filter((one) => review.byId.get(one.id) === one), ...review.prints.filter((one) => !known.has(one) && belongs(one))];
  paint();
}

register("viewer", () => {
  unseen();
  catchUp();
  $("#stage").focus({ preventScroll: true });
});
setUpPanel(choose);
setUpDetails(save);
setUpPoints(save);
on("verdicts", paint);
on("prints", catchUp);
$("#back").onclick = back;
$("#previous").onclick = () => move(-1);
$("#next").onclick = () => move(1);
$("#accept").onclick = accept;
for (const step of ["undo", "redo"]) $(`#${step}`).onclick = () => stepHistory(step);
