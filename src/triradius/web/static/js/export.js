// Downloading the label table.

import { request } from "./api.js";
import { $, complain, el, toast } from "./dom.js";
import { review, settled } from "./review.js";
import { UNUSABLE, counted } from "./words.js";

const TABLES = {
  reviewed: (print) => print.verdict && print.verdict !== UNUSABLE,
  all: (print) => (print.verdict ?? print.label ?? UNUSABLE) !== UNUSABLE,
};

async function download(rows) {
  $("#export").close();
  await settled();
  const response = await request("labels.csv", { query: { rows } });
  const href = URL.createObjectURL(await response.blob());
  el("a", { href, download: "labels.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  const changed = Number(response.headers.get("Triradius-Changed-Files"));
  if (changed) toast(`The table leaves out ${counted(changed, "file")} changed or removed since it was read.`, { problem: true });
}

$("#open-export").onclick = () => {
  for (const [rows, test] of Object.entries(TABLES)) {
    const [button, count] = [$(`#export-${rows}`), review.prints.filter(test).length];
    button.querySelector(".figure").textContent = counted(count, "print");
    button.disabled = count === 0;
    button.onclick = () => download(rows).catch(complain);
  }
  $("#export").showModal();
};
