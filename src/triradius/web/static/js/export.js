// Downloading the label table.

import { request } from "./api.js";
import { $, complain, el, toast } from "./dom.js";
import { uploading } from "./header.js";
import { on, review, settled } from "./review.js";
import { PATTERNS, UNUSABLE, counted } from "./words.js";

const TABLES = {
  reviewed: (print) => PATTERNS.includes(print.verdict),
  all: (print) => (print.verdict ?? print.label ?? UNUSABLE) !== UNUSABLE,
};

async function download(rows) {
  $("#export").close();
  await settled();
  const response = await request("labels.csv", { query: { rows } });
  const href = URL.createObjectURL(await response.blob());
  el("a", { href, download: `${review.about.title || "labels"}-${rows}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  const changed = Number(response.headers.get("Triradius-Changed-Files"));
  if (changed) toast(`The table leaves out ${counted(changed, "file")} changed or removed since it was read.`, { problem: true });
}

function paint() {
  const waiting = Boolean(uploading.total || review.about?.progress);
  $("#export-wait").hidden = !waiting;
  for (const [rows, test] of Object.entries(TABLES)) {
    const [button, count] = [$(`#export-${rows}`), review.prints.filter(test).length];
    button.querySelector(".figure").textContent = counted(count, "print");
    button.disabled = waiting || count === 0;
    button.onclick = () => download(rows).catch(complain);
  }
}

on("status", () => $("#export").open && paint());
$("#open-export").onclick = () => {
  paint();
  $("#export").showModal();
};
