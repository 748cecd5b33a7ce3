// Makes a report interactive. Without it, the page still shows its first charts and rows.

import { parts } from "./dom.js";
import { ChartFigure } from "./figures.js";
import { setUpFilters } from "./filters.js";
import { setUpTable } from "./tables.js";

/**
 * Brings to life the report under `root`, which is in the document.
 * @param {HTMLElement} root
 * @param {AbortSignal} [signal] Abort it on removing the report, to drop its global listeners.
 */
export function enhance(root, signal) {
  const filterable = [
    ...parts(root, ".chart-figure", HTMLElement).map((figure) => new ChartFigure(figure, signal)),
    ...parts(root, ".table-figure", HTMLElement).map((figure) => setUpTable(figure, signal)),
  ];
  for (const bar of parts(root, ".filters", HTMLElement)) {
    setUpFilters(bar, (filter) => filterable.forEach((figure) => figure.apply(filter)), signal);
  }
  for (const button of parts(root, ".theme-switch", HTMLButtonElement)) {
    button.addEventListener("click", switchTheme);
    button.hidden = false;
  }
}

/** Goes to the other theme. Until it is called, the page follows the system's. */
export function switchTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
}
