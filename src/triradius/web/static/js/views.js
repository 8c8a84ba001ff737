// Which view is showing. Each is an entry in the browser's history, so its Back button works.

import { $ } from "./dom.js";
import { review } from "./review.js";

const painters = {};
let current = "gallery";

export const showing = (name) => current === name && review.prints.length > 0;

/** `paint` is called whenever the view comes up. */
export function register(name, paint) {
  painters[name] = paint;
}

export function paint() {
  $("#welcome").hidden = review.prints.length > 0 || !review.about || Boolean(review.about.progress);
  for (const name of Object.keys(painters)) {
    const [section, visible] = [$(`#${name}`), showing(name)];
    const arriving = visible && section.hidden;
    section.hidden = !visible;
    if (arriving) painters[name]();
  }
  if (current !== "viewer") {
    for (const name of ["gallery", "cards"]) $(`#show-${name}`).ariaCurrent = name === current ? "page" : null;
  }
}

export function go(name) {
  if (name !== current) history.pushState(name, "");
  current = name;
  paint();
}

history.replaceState(current, "");
addEventListener("popstate", ({ state }) => {
  current = state ?? "gallery";
  paint();
});
