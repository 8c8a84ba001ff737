// Pictures of prints. They are held in memory alone: the server forbids the browser's disk cache.

import { request } from "./api.js";

const KEPT = { thumbnail: 1500, plain: 16, overlay: 16 };
/** Browsers open six connections; some must stay free for saving decisions. */
const AT_ONCE = { thumbnail: 3, plain: 1, overlay: 1 };

class Pictures {
  #kept = new Map();
  #waiting = new Set();
  #loading = 0;

  constructor(view) {
    this.view = view;
  }

  /** The decoded image, if it is here already. */
  ready(print) {
    return this.#kept.get(print.id)?.image;
  }

  /** A promise of the decoded image; of null if `wanted` says no when its turn comes. */
  load(print, wanted) {
    const entry = this.#kept.get(print.id) ?? this.#enqueue(print.id);
    if (this.#waiting.has(entry)) entry.askers.push(wanted);
    this.#kept.delete(print.id);
    this.#kept.set(print.id, entry);
    if (this.#kept.size > KEPT[this.view]) this.#forget(this.#kept.keys().next().value);
    // After the frame: loading ahead must not hold up the print that a key has just called for.
    if (this.#waiting.has(entry)) requestAnimationFrame(() => setTimeout(() => this.#advance()));
    return entry.promise;
  }

  #enqueue(id) {
    const entry = { id, askers: [] };
    entry.promise = new Promise((resolve, reject) => Object.assign(entry, { resolve, reject }));
    this.#waiting.add(entry);
    return entry;
  }

  #forget(id) {
    URL.revokeObjectURL(this.#kept.get(id)?.image?.src);
    this.#kept.delete(id);
  }

  #advance() {
    for (const entry of this.#waiting) {
      if (this.#loading >= AT_ONCE[this.view]) return;
      this.#waiting.delete(entry);
      if (entry.askers.some((wanted) => wanted())) {
        this.#fetch(entry);
      } else {
        this.#forget(entry.id);
        entry.resolve(null);
      }
    }
  }

  async #fetch(entry) {
    this.#loading += 1;
    try {
      const response = await request(`prints/${entry.id}/${this.view}`);
      const image = Object.assign(new Image(), { alt: "", draggable: false });
      image.src = URL.createObjectURL(await response.blob());
      await image.decode();
      entry.image = image;
      entry.resolve(image);
    } catch (error) {
      this.#forget(entry.id);
      entry.reject(error);
    }
    this.#loading -= 1;
    this.#advance();
  }
}

export const pictures = Object.fromEntries(Object.keys(KEPT).map((view) => [view, new Pictures(view)]));
