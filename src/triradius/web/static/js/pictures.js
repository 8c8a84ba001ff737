// Pictures of prints, and their marks. They are held in memory alone: the server forbids the browser's disk cache.

import { request } from "./api.js";

async function decoded(response) {
  const image = Object.assign(new Image(), { alt: "", draggable: false });
  image.src = URL.createObjectURL(await response.blob());
  await image.decode();
  return image;
}

/** One view of every print. Browsers open six connections, and `atOnce` leaves some free for saving decisions. */
class Pictures {
  #kept = new Map();
  #waiting = new Set();
  #loading = 0;

  constructor(view, { kept, atOnce = 1, read = decoded, keyOf = (print) => print.id }) {
    Object.assign(this, { view, kept, atOnce, read, keyOf });
  }

  /** The picture, if it is here already. */
  ready(print) {
    return this.#kept.get(this.keyOf(print))?.picture;
  }

  /** A promise of the picture; of null if `wanted` says no when its turn comes. */
  load(print, wanted) {
    const key = this.keyOf(print);
    const entry = this.#kept.get(key) ?? this.#enqueue(key, print.id);
    if (this.#waiting.has(entry)) entry.askers.push(wanted);
    this.#kept.delete(key);
    this.#kept.set(key, entry);
    if (this.#kept.size > this.kept) this.#forget(this.#kept.keys().next().value);
    // After the frame: loading ahead must not hold up the print that a key has just called for.
    if (this.#waiting.has(entry)) requestAnimationFrame(() => setTimeout(() => this.#advance()));
    return entry.promise;
  }

  #enqueue(key, id) {
    const entry = { key, id, askers: [] };
    entry.promise = new Promise((resolve, reject) => Object.assign(entry, { resolve, reject }));
    this.#waiting.add(entry);
    return entry;
  }

  #forget(key) {
    const address = this.#kept.get(key)?.picture?.src;
    if (address) URL.revokeObjectURL(address);
    this.#kept.delete(key);
  }

  #advance() {
    for (const entry of this.#waiting) {
      if (this.#loading >= this.atOnce) return;
      this.#waiting.delete(entry);
      if (entry.askers.some((wanted) => wanted())) {
        this.#fetch(entry);
      } else {
        this.#forget(entry.key);
        entry.resolve(null);
      }
    }
  }

  async #fetch(entry) {
    this.#loading += 1;
    try {
      entry.picture = await this.read(await request(`prints/${entry.id}/${this.view}`));
      entry.resolve(entry.picture);
    } catch (error) {
      this.#forget(entry.key);
      entry.reject(error);
    }
    this.#loading -= 1;
    this.#advance();
  }
}

export const pictures = {
  thumbnail: new Pictures("thumbnail", { kept: 1500, atOnce: 3 }),
  plain: new Pictures("plain", { kept: 16 }),
  /** The whole image that a finger was cut from. */
  page: new Pictures("page", { kept: 16 }),
  /** Marks follow the examiner's class and points, so each decision has its own. */
  marks: new Pictures("marks", { kept: 16, read: (response) => response.json(), keyOf: ({ id, decision }) => `${id} ${decision}` }),
};
