// The page's copy of the review, kept in step with the server.

import { get, post } from "./api.js";

const RANKS = { uncertain: 0, refused: 1, classified: 2, error: 3 };
const LAST_SINGLE_FINGER = 12;
const POLL_MS = { busy: 300, idle: 2000 };

export const review = {
  /** Every print by its id, and the same prints from the least certain to the most. */
  byId: new Map(),
  prints: [],
  /** Whether every print that the server has has arrived once. */
  loaded: false,
  /** What the server says of itself: title, model, store, progress, notes. Null until it has answered. */
  about: null,
  online: true,
  /** How many changes are on their way, and whether any has arrived. */
  unsaved: 0,
  saved: false,
  /** Each change that failed and has not been made good since: { print, change, cause }. */
  lost: [],
};

const events = new EventTarget();

/** Events: "prints" (some came or went), "verdicts" and "status". */
export const on = (name, listener) => events.addEventListener(name, listener);
const emit = (...names) => names.forEach((name) => events.dispatchEvent(new Event(name)));

/** A palm, or a slap that could not be cut, is refused and leaves nothing to decide. */
const isDoubtful = ({ status, finger }) => status === "uncertain" || (status === "refused" && !(finger > LAST_SINGLE_FINGER));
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

export function forgetLost(test = () => true) {
  review.lost = review.lost.filter((loss) => !test(loss));
  emit("status");
}

/** A print shows its verdicts that are on their way, over the one that is saved. */
function showVerdict(print) {
  print.verdict = print.pending.findLast(({ verdict }) => verdict)?.verdict ?? print.savedVerdict;
}

function take(row) {
  const print = review.byId.get(row.id) ?? { pending: [] };
  showVerdict(Object.assign(print, row, { savedVerdict: row.verdict, searched: null }));
  review.byId.set(row.id, print);
  return print;
}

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
    take(row);
    unconfirmed?.delete(row.id);
  }
  const whole = unconfirmed && !more;
  if (whole) {
    for (const id of unconfirmed) review.byId.delete(id);
    unconfirmed = null;
    review.loaded = true;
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
  // A decision can be on the disk although its reply never came.
  forgetLost(({ print, change }) => Object.keys(change).join() === "verdict" && print.savedVerdict === change.verdict);
  clearTimeout(pollTimer);
  pollTimer = setTimeout(refresh, review.about?.progress ? POLL_MS.busy : POLL_MS.idle);
}

/** Send a change. In the reply, `print` is the page's own, or null if its file is not under review. */
async function send(path, data) {
  review.unsaved += 1;
  emit("status");
  try {
    return await inTurn(async () => {
      const reply = await post(path, data);
      if (reply.versions[0] === version) version = reply.versions[1];
      review.saved = true;
      return { ...reply, print: review.byId.has(reply.print?.id) ? take(reply.print) : null };
    });
  } finally {
    review.unsaved -= 1;
  }
}

/** Change a print's verdict or details. A verdict shows at once, and is taken back if it cannot be saved. */
export async function amend(print, change) {
  const replaced = (loss) => loss.print === print && Object.keys(loss.change).every((key) => key in change);
  print.pending.push(change);
  showVerdict(print);
  emit("verdicts");
  try {
    await send("decisions", { id: print.id, ...change });
    forgetLost(replaced);
    return true;
  } catch (error) {
    review.lost = [...review.lost.filter((loss) => !replaced(loss)), { print, change, cause: error.message }];
    return false;
  } finally {
    print.pending.shift();
    showVerdict(print);
    emit("verdicts", "status");
  }
}

/** Step through the history, by "undo" or "redo". Gives the `print`, its `name` and the `change` concerned. */
export const retrace = (step) => send(step).finally(() => emit("verdicts", "status"));
