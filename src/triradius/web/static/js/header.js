// What the page says about the server: progress, saving, notes.

import { $ } from "./dom.js";
import { review } from "./review.js";
import { counted, number } from "./words.js";

export const uploading = { done: 0, total: 0 };

export function paintHeader() {
  const { about } = review;
  $("#offline").hidden = review.online;
  if (review.unsaved || $("#saved").textContent) $("#saved").textContent = review.unsaved ? "Saving…" : review.lost ? "Not saved" : "Saved";
  if (!about) return;
  document.title = about.title ? `${about.title} · Triradius` : "Triradius";
  for (const name of ["title", "model", "store"]) $(`#${name}`).textContent = about[name];
  for (const node of document.querySelectorAll(".notes")) node.textContent = about.notes.join(" ");

  const progress = uploading.total ? uploading : about.progress;
  $("#activity").hidden = !progress;
  if (!progress) return;
  const { done, total } = progress;
  $("#activity span").textContent = total ? `${number(done)} of ${counted(total, "file")}` : "Looking for files…";
  Object.assign($("#activity progress"), { max: total || 1, value: done });
}
