// The filter bar, and what it means for a tagged mark or row to pass it.

import { part, parts } from "./dom.js";

/** @typedef {Map<string, Set<string>>} Filter The values chosen for each tag that has any. */

/**
 * Whether something with `tags` stays. A filter has no say over what lacks its tag.
 * @param {URLSearchParams} tags
 * @param {Filter} filter
 * @returns {boolean}
 */
export function passes(tags, filter) {
  for (const [name, chosen] of filter) {
    const values = tags.getAll(name);
    if (values.length > 0 && !values.some((value) => chosen.has(value))) return false;
  }
  return true;
}

/**
 * Brings the filter bar to life.
 * @param {HTMLElement} bar
 * @param {(filter: Filter) => void} apply
 * @param {AbortSignal} [signal]
 */
export function setUpFilters(bar, apply, signal) {
  const menus = parts(bar, "details", HTMLDetailsElement);
  const reset = part(bar, ".reset", HTMLButtonElement);
  const update = () => {
    /** @type {Filter} */
    const filter = new Map();
    for (const menu of menus) {
      const boxes = parts(menu, "input:checked", HTMLInputElement);
      const tags = boxes.flatMap((box) => [...new URLSearchParams(box.value)]);
      const values = tags.map(([, value]) => value);
      if (tags.length > 0) filter.set(tags[0][0], new Set(values));
      part(menu, ".chosen", HTMLElement).textContent = values.join(", ");
    }
    reset.hidden = filter.size === 0;
    apply(filter);
  };
  bar.addEventListener("change", update);
  reset.addEventListener("click", () => {
    for (const box of parts(bar, "input", HTMLInputElement)) box.checked = false;
    update();
  });
  closeWhenLeft(menus, signal);
  bar.hidden = false;
  // A reload may bring back the ticks.
  if (bar.querySelector("input:checked")) update();
}

/**
 * @param {HTMLDetailsElement[]} menus
 * @param {AbortSignal} [signal]
 */
function closeWhenLeft(menus, signal) {
  /** @param {Event} event */
  const close = (event) => {
    const open = menus.find((menu) => menu.open);
    if (event instanceof KeyboardEvent) {
      if (!open || event.key !== "Escape") return;
      part(open, "summary", HTMLElement).focus();
    } else if (!open || event.composedPath().includes(open)) {
      return;
    }
    open.open = false;
  };
  document.addEventListener("click", close, { signal });
  document.addEventListener("keydown", close, { signal });
}
