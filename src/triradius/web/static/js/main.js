// The review app starts here.

import { post } from "./api.js";
import { $, complain } from "./dom.js";
import "./export.js";
import { paintHeader } from "./header.js";
import "./keys.js";
import { on, refresh, review } from "./review.js";
import "./uploads.js";
import { go, paint } from "./views.js";

on("prints", paint);
on("status", paint);
on("status", paintHeader);
$("#show-gallery").onclick = () => go("gallery");
$("#show-cards").onclick = () => go("cards");
$("#rescan").onclick = () => post("scan").then(refresh, complain);
addEventListener("beforeunload", (event) => review.unsaved && event.preventDefault());
refresh();
