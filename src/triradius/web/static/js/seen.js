// Whether the examiner has had time to see the print on show. Nothing is decided until then.

/** Nobody sees a new picture and chooses its class in less. The two halves of a double press are closer. */
const LOOK_MS = 250;
/** For a print that comes up unasked, while a key may be on its way down for another. */
const SURPRISE_MS = 1000;

let drawnAt = Infinity;
let heldUntil = 0;
let turn = 0;

/** Another print is coming, and its picture is not drawn yet. */
export function unseen() {
  turn += 1;
  drawnAt = Infinity;
}

/** The picture is in the page, and so will be on the screen with the next frame. */
export function drawn() {
  const mine = turn;
  requestAnimationFrame(() => mine === turn && (drawnAt = Math.min(drawnAt, performance.now())));
}

export function surprise() {
  heldUntil = performance.now() + SURPRISE_MS;
}

export const seenBy = (time) => time >= Math.max(drawnAt + LOOK_MS, heldUntil);

/** Whether a key or a click can be meant for the print on show. */
export function meant({ timeStamp, detail }) {
  if (seenBy(timeStamp) && !(detail > 1)) return true;
  // Someone who types ahead is now a print out of step, so only a pause lets keys count again.
  heldUntil = Math.max(heldUntil, timeStamp + LOOK_MS);
  return false;
}
