// Asking the server to look for changed files, and saying what it found.

import { post } from "./api.js";
import { complain, toast } from "./dom.js";
import { on, refresh, review } from "./review.js";
import { counted } from "./words.js";

/** The number of the scan that this page is waiting for. */
let awaited = Infinity;

async function rescan() {
  const { scan } = await post("scan");
  awaited = scan;
  await refresh();
}

function report() {
  const last = review.about?.last_scan;
  if (!(last?.number >= awaited)) return;
  awaited = Infinity;
  if (!last.found) return toast(review.about.notes.join(" "), { problem: true });
  const parts = Object.entries(last.found).filter(([, count]) => count > 0);
  toast(parts.length ? `${parts.map(([what, count]) => `${counted(count, "file")} ${what}`).join(", ")}.` : "No file has changed.");
}

on("status", report);
for (const button of document.querySelectorAll(".rescan")) button.onclick = () => rescan().catch(complain);
