// The page's copy of the review, kept in step with the server.

import { get, post } from "./api.js";

const RANKS = { uncertain: 0, refused: 1, classified: 2, error: 3 };
const SLAPS = [13, 14, 15];
const POLL_MS = { busy: 300, idle: 2000 };

export const review = {
  /** Every print by its id, and the same prints from the least certain to the most. */
  byId: new Map(),
  prints: [],
  /** What the server says of itself: title, model, store, progress, notes. Null until it has answered. */
  about: null,
  online: true,
  /** How many changes are on their way, and whether the last decision failed to arrive. */
  unsaved: 0,
  lost: false,
};

const events = new EventTarget();

/** Events: "prints" (some came or went), "verdicts" and "status". */
export const on = (name, listener) => events.addEventListener(name, listener);
const emit = (name) => events.dispatchEvent(new Event(name));

/** Every card's slaps are refused, and leave nothing to decide. */
const isDoubtful = ({ status, finger }) => status === "uncertain" || (status === "refused" && !SLAPS.includes(finger));
export const needsReview = (print) => isDoubtful(print) && !print.verdict;

// One call at a time: an undo must follow the decision that it undoes, and a poll must not cross either.
let queue = Promise.resolve();
function inTurn(call) {
  const result = queue.then(call);
  queue = result.catch(() => {});
  return result;
}

/** Resolves once every decision made so far has reached the server. */
export const settled = () => inTurn(() => {});

let version = "";
let cursor = 0;
/** While the server sends everything anew: the ids that it has not named yet. */
let unconfirmed = null;

/** Take in one page of news; true if there is more. */
async function pull() {
  const { prints, more, about, ...page } = await get("prints", { version, after: cursor });
  if (page.version !== version) unconfirmed = new Set(review.byId.keys());
  version = page.version;
  cursor = page.cursor;
  for (const row of prints) {
    const print = review.byId.get(row.id) ?? { saving: 0 };
    Object.assign(print, row, { saved: row.verdict }, print.saving ? { verdict: print.verdict } : {});
    review.byId.set(row.id, print);
    unconfirmed?.delete(row.id);
  }
  const whole = unconfirmed && !more;
  if (whole) {
    for (const id of unconfirmed) review.byId.delete(id);
    unconfirmed = null;
  }
  review.about = about;
  if (prints.length || whole) {
    review.prints = [...review.byId.values()].sort(
      (a, b) => RANKS[a.status] - RANKS[b.status] || a.confidence - b.confidence || a.id - b.id,
    );
    emit("prints");
  }
  return more;
}

let pollTimer;

/** Fetch the news now, and go on doing so. */
export async function refresh() {
  try {
    while (await inTurn(pull));
    review.online = true;
  } catch {
    review.online = false;
  }
  emit("status");
  clearTimeout(pollTimer);
  pollTimer = setTimeout(refresh, review.about?.progress ? POLL_MS.busy : POLL_MS.idle);
}

async function change(path, data) {
  review.unsaved += 1;
  emit("status");
  try {
    return await inTurn(async () => {
      const reply = await post(path, data);
      if (reply.versions[0] === version) version = reply.versions[1];
      return reply;
    });
  } finally {
    review.unsaved -= 1;
    emit("status");
  }
}

/** Show a verdict at once, and take it back if it cannot be saved. */
export async function decide(print, verdict) {
  print.verdict = verdict;
  print.saving += 1;
  emit("verdicts");
  try {
    await change("decisions", { id: print.id, verdict });
    print.saved = verdict;
  } finally {
    print.saving -= 1;
    review.lost = print.saved !== verdict;
    emit("status");
    if (!print.saving && print.verdict !== print.saved) {
      print.verdict = print.saved;
      emit("verdicts");
    }
  }
}

/** Take back the last decision; gives its print, if the page has it. */
export async function undo() {
  const { id, verdict } = await change("undo");
  const print = review.byId.get(id);
  if (!print) return null;
  print.saved = verdict;
  if (!print.saving) print.verdict = verdict;
  emit("verdicts");
  return print;
}
