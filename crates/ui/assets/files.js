// Choosing and dropping files.

import { part } from "./dom.js";
import { make, withUnit } from "./elements.js";

/** The files chosen in a form. Each change is an `input` event of the form. */
export class FilePicker {
  /** @type {File[]} */
  files = [];
  #input;
  #list;

  /** @param {HTMLFormElement} form */
  constructor(form) {
    this.#input = part(form, "[type=file]", HTMLInputElement);
    this.#list = part(form, ".files", HTMLElement);
    this.#input.addEventListener("change", () => {
      this.#add([...(this.#input.files ?? [])]);
      this.#input.value = "";
    });
    // A near miss should count, so the whole screen takes the drop.
    const target = /** @type {HTMLElement} */ (form.closest(".screen"));
    target.addEventListener("dragover", () => form.classList.add("dragging"));
    target.addEventListener("dragleave", () => form.classList.remove("dragging"));
    target.addEventListener("drop", (event) => {
      form.classList.remove("dragging");
      this.#add([...(event.dataTransfer?.files ?? [])]);
    });
  }

  /** @returns {import("./api.js").Fields} */
  fields() {
    return this.files.flatMap(({ name, size }) => [["file", name], ["file-size", String(size)]]);
  }

  /** @param {File[]} files */
  set(files) {
    this.files = files;
    this.#list.replaceChildren(...files.map((file) => this.#row(file)));
    this.#list.dispatchEvent(new Event("input", { bubbles: true }));
  }

  /** @param {File[]} files */
  #add(files) {
    const identity = (/** @type {File} */ file) => [file.name, file.size, file.lastModified].join("/");
    const added = new Set(files.map(identity));
    this.set([...this.files.filter((file) => !added.has(identity(file))), ...files]);
  }

  /**
   * @param {File} file
   * @returns {HTMLElement}
   */
  #row(file) {
    const onclick = () => {
      this.set(this.files.filter((other) => other !== file));
      this.#input.focus();
    };
    const remove = make("button", { type: "button", ariaLabel: `Remove ${file.name}`, onclick }, "×");
    const size = make("small", {}, withUnit(file.size, ["B", "kB", "MB", "GB", "TB"]));
    return make("li", {}, make("bdi", {}, file.name), size, remove);
  }
}
