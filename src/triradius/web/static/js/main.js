// The review app starts here.

import { $ } from "./dom.js";
import "./export.js";
import { paintHeader, uploading } from "./header.js";
import "./keys.js";
import "./rescan.js";
import { on, refresh, review } from "./review.js";
import "./uploads.js";
import { go, paint } from "./views.js";

on("prints", paint);
on("status", paint);
on("status", paintHeader);
$("#show-gallery").onclick = () => go("gallery");
$("#show-cards").onclick = () => go("cards");
addEventListener("beforeunload", (event) => (review.unsaved || review.lost.length || uploading.total) && event.preventDefault());
refresh();
