// What the page says about the server: progress, saving, notes.

import { $, el } from "./dom.js";
import { forgetLost, review } from "./review.js";
import { removeFile } from "./uploads.js";
import { open } from "./viewer.js";
import { changeName, counted, number, printName } from "./words.js";

export const uploading = { done: 0, total: 0 };

let listed = [];

/** Every lost decision stays on the page until it is made again or dismissed. */
function paintLost() {
  const { lost } = review;
  if (lost.length === listed.length && lost.every((loss, i) => loss === listed[i])) return;
  listed = lost;
  const item = ({ print, change, cause }) => {
    const link = el("button", { className: "link", onclick: () => open("doubtful", print) }, printName(print));
    return el("li", {}, link, `: ${changeName(change)} was not saved. ${cause}`);
  };
  $("#lost").hidden = lost.length === 0;
  $("#lost ul").replaceChildren(...lost.map(item));
}

let tables = "";

function paintTables({ dropped_tables: dropped }) {
  if (tables === JSON.stringify(dropped)) return;
  tables = JSON.stringify(dropped);
  const item = (table) => el("p", {}, `${table.name} `, el("button", { className: "link", onclick: () => removeFile(table) }, "Remove"));
  $("#tables").replaceChildren(...dropped.map(item));
}

function saving() {
  if (review.lost.length) return `${number(review.lost.length)} not saved`;
  if (review.unsaved) return "Saving…";
  return review.saved ? "Saved" : "";
}

export function paintHeader() {
  const { about } = review;
  $("#offline").hidden = review.online;
  $("#saved").textContent = saving();
  $("#saved").classList.toggle("problem", review.lost.length > 0);
  paintLost();
  if (!about) return;
  document.title = about.title ? `${about.title} · Triradius` : "Triradius";
  for (const name of ["title", "model", "store"]) $(`#${name}`).textContent = about[name];
  for (const node of document.querySelectorAll(".scan-notes")) node.textContent = about.notes.join(" ");
  paintTables(about);
  $("#no-prints").hidden = !about.title;

  const progress = uploading.total ? uploading : about.progress;
  $("#activity").hidden = !progress;
  if (!progress) return;
  const { done, total } = progress;
  $("#activity span").textContent = total ? `${number(done)} of ${counted(total, "file")}` : "Looking for files…";
  Object.assign($("#activity progress"), { max: total || 1, value: done });
}

$("#dismiss-lost").onclick = () => forgetLost();
