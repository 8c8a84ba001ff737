// Which view is showing. Each is an entry in the browser's history, so Back works and a reload returns to it.
// The address never changes: a name in it would stay in the browser's list of visited pages.

import { $ } from "./dom.js";
import { review } from "./review.js";

const painters = {};

/** The `view`, its `depth` in the history, and whatever that view asked to have remembered. */
export let place = history.state ?? { view: "gallery", depth: 0 };

export const showing = (view) => place.view === view && review.prints.length > 0;

/** `paint` is called whenever the view comes up. */
export function register(view, paint) {
  painters[view] = paint;
}

export function paint() {
  $("#welcome").hidden = review.prints.length > 0 || !review.about || Boolean(review.about.progress);
  for (const view of Object.keys(painters)) {
    const [section, visible] = [$(`#${view}`), showing(view)];
    const arriving = visible && section.hidden;
    section.hidden = !visible;
    if (arriving) painters[view]();
  }
  if (place.view !== "viewer") {
    for (const view of ["gallery", "cards"]) $(`#show-${view}`).ariaCurrent = view === place.view ? "page" : null;
  }
}

let noteTimer;
const note = () => history.replaceState(place, "");

/** Keep `facts` with this entry of the history. */
export function remember(facts) {
  place = { ...place, ...facts };
  // Browsers limit how often a page may write its history.
  clearTimeout(noteTimer);
  noteTimer = setTimeout(note, 100);
}

export function go(view, facts = {}) {
  if (view === place.view) remember(facts);
  else {
    note();
    place = { view, depth: place.depth + 1, ...facts };
    history.pushState(place, "");
  }
  paint();
}

/** Put the gallery in place of a view that has nothing left to show. */
export function abandon() {
  place = { view: "gallery", depth: place.depth };
  note();
  paint();
}

export const back = () => (place.depth ? history.back() : abandon());

note();
addEventListener("beforeunload", note);
addEventListener("popstate", ({ state }) => {
  place = state ?? { view: "gallery", depth: 0 };
  paint();
});
