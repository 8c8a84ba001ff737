// Files and folders that are dropped on the page, or chosen from it.

import { post, request } from "./api.js";
import { $, complain, toast } from "./dom.js";
import { paintHeader, uploading } from "./header.js";
import { refresh, review } from "./review.js";
import { counted } from "./words.js";

const [AT_ONCE, REFRESH_MS, DRAG_SILENCE_MS] = [3, 300, 700];
/** Under this name the tab remembers an upload in progress, so that a reload can say what it cut short. */
const UNFINISHED = "upload";

function advance(done, total) {
  uploading.done += done;
  uploading.total += total;
  if (uploading.done < uploading.total) sessionStorage.setItem(UNFINISHED, JSON.stringify(uploading));
  else {
    sessionStorage.removeItem(UNFINISHED);
    Object.assign(uploading, { done: 0, total: 0 });
  }
  paintHeader();
}

/** A file chosen by itself is always tried; from a folder, only those named like images or records, and label tables. */
function taken({ name }) {
  const [leaf, { suffixes }] = [name.split("/").pop().toLowerCase(), review.about];
  return leaf === name.toLowerCase() || (!leaf.startsWith(".") && suffixes.some((suffix) => leaf.endsWith(suffix))) || leaf.startsWith("labels.");
}

// Leaving the page fails the requests in flight, which must not pass for files that are done.
let leaving = false;
addEventListener("pagehide", () => (leaving = true));
addEventListener("pageshow", () => (leaving = false));

async function upload(offered) {
  const files = offered.filter(taken);
  const [waiting, problems] = [files.values(), []];
  let known = 0;
  async function send() {
    for (const { name, file } of waiting) {
      try {
        const response = await request("files", { method: "POST", query: { name }, body: file });
        if (!(await response.json()).added) known += 1;
      } catch (error) {
        problems.push(`${name}: ${error.message}`);
      }
      if (!leaving) advance(1, 0);
    }
  }
  advance(0, files.length);
  const timer = setInterval(refresh, REFRESH_MS);
  await Promise.all(Array.from({ length: AT_ONCE }, send));
  clearInterval(timer);
  // A table, or a file's neighbours, can change whose finger an earlier file shows.
  await post("scan").catch(() => {});
  await refresh();

  const summary = [`${counted(files.length - known - problems.length, "file")} added.`];
  if (known) summary.push(`${known} already here.`);
  if (offered.length > files.length) summary.push(`${offered.length - files.length} passed over, not being images or records.`);
  if (problems.length) summary.push(`${problems.length} not added. ${problems.slice(0, 3).join(" ")}`);
  toast(summary.join(" "), { problem: problems.length > 0 });
}

async function filesUnder(entry) {
  const called = (method, owner) => new Promise((resolve, reject) => method.call(owner, resolve, reject));
  if (entry.isFile) return [{ name: entry.fullPath.slice(1), file: await called(entry.file, entry) }];
  const [reader, files] = [entry.createReader(), []];
  for (let batch; (batch = await called(reader.readEntries, reader)).length; ) {
    for (const child of batch) for (const file of await filesUnder(child)) files.push(file);
  }
  return files;
}

const named = (file) => ({ name: file.webkitRelativePath || file.name, file });

function dropped(item) {
  const entry = item.webkitGetAsEntry();
  return entry?.isDirectory ? filesUnder(entry) : [named(item.getAsFile())];
}

// A drag that is cancelled or leaves quickly may end with no event, but one that goes on repeats "dragover".
let dragTimer;
const endDrag = () => ($("#dropping").hidden = true);

addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  $("#dropping").hidden = false;
  clearTimeout(dragTimer);
  dragTimer = setTimeout(endDrag, DRAG_SILENCE_MS);
});
addEventListener("drop", (event) => {
  event.preventDefault();
  endDrag();
  const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
  if (items.length) Promise.all(items.map(dropped)).then((lists) => upload(lists.flat())).catch(complain);
});

for (const input of [$("#files"), $("#folder")]) {
  input.onchange = () => {
    upload([...input.files].map(named)).catch(complain);
    input.value = "";
  };
}
$("#add-files").onclick = $("#choose-files").onclick = () => $("#files").click();
$("#choose-folder").onclick = () => $("#folder").click();

/** Delete the app's copy of a dropped file, once the examiner has confirmed it. */
export function removeFile({ name, dropped }) {
  $("#remove-name").textContent = name;
  $("#remove-confirm").onclick = async () => {
    try {
      await post("remove", { dropped });
      await refresh();
      toast(`Removed ${name}.`);
    } catch (error) {
      complain(error);
    }
  };
  $("#remove").showModal();
}

const cutShort = JSON.parse(sessionStorage.getItem(UNFINISHED));
sessionStorage.removeItem(UNFINISHED);
if (cutShort) {
  const advice = "Add them again: those that are here already are not added twice.";
  toast(`The upload stopped after ${cutShort.done} of ${counted(cutShort.total, "file")}. ${advice}`, { problem: true });
}
