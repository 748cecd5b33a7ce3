// Figures: choosing among their charts, and hiding the marks that a filter rules out. The charts
// arrive drawn, so nothing here draws; it only removes marks and closes the gaps.

import { embeddedData, offerExports, part, parts } from "./dom.js";
import { passes } from "./filters.js";
import { savePicture } from "./pictures.js";
import { setUpTooltips } from "./tooltips.js";

/** @typedef {{name: string, tags: string, wide: string, narrow: string}} View */

/** Below this width, in pixels, the wide drawing's text would be too small. */
const NARROWEST_WIDE_PLOT = 620;

/**
 * Brings a figure to life.
 * @param {HTMLElement} figure
 * @param {AbortSignal} [signal]
 * @returns {(filter: import("./filters.js").Filter) => void} What applies a filter to it.
 */
export function setUpFigure(figure, signal) {
  const { views } = /** @type {{views: View[]}} */ (embeddedData(figure));
  const plot = part(figure, ".plot", HTMLElement);
  const menu = part(figure, "select", HTMLSelectElement);
  /** @type {import("./filters.js").Filter} */
  let filter = new Map();
  let wanted = 0;
  let narrow = false;

  /** @param {boolean} forPhone */
  const drawing = (forPhone) => filtered(views[menu.selectedIndex][forPhone ? "narrow" : "wide"], filter);
  const show = () => {
    const chart = drawing(narrow);
    const isEmpty = !chart.querySelector(".mark");
    plot.replaceChildren(...(isEmpty ? [] : [chart]));
    part(figure, ".empty", HTMLElement).hidden = !isEmpty;
    part(figure, ".toolbar", HTMLElement).hidden = isEmpty;
    part(figure, ".tooltip", HTMLElement).hidden = true;
  };
  /** @param {boolean} forPhone */
  const fit = (forPhone) => {
    if (narrow === forPhone) return;
    narrow = forPhone;
    show();
  };

  setUpTooltips(plot);
  offerExports(figure, (type) => savePicture(drawing(false), views[menu.selectedIndex].name, type));
  menu.addEventListener("change", () => {
    wanted = menu.selectedIndex;
    show();
  });
  const fitToWindow = () => fit(plot.clientWidth > 0 && plot.clientWidth < NARROWEST_WIDE_PLOT);
  window.addEventListener("resize", fitToWindow, { signal });
  window.addEventListener("beforeprint", () => fit(false), { signal });
  window.addEventListener("afterprint", fitToWindow, { signal });
  fitToWindow();

  return (newFilter) => {
    filter = newFilter;
    const possible = views.map((view) => passes(new URLSearchParams(view.tags), filter));
    possible.forEach((can, index) => (menu.options[index].hidden = menu.options[index].disabled = !can));
    menu.selectedIndex = possible[wanted] ? wanted : Math.max(possible.indexOf(true), 0);
    show();
  };
}

/**
 * The chart in `markup`, without what `filter` rules out.
 * @param {string} markup
 * @param {import("./filters.js").Filter} filter
 * @returns {SVGSVGElement}
 */
function filtered(markup, filter) {
  const parsed = new DOMParser().parseFromString(markup, "image/svg+xml");
  const chart = document.adoptNode(part(parsed, "svg", SVGSVGElement));
  if (filter.size === 0) return chart;
  for (const mark of parts(chart, ".mark", SVGGElement)) {
    if (!passes(new URLSearchParams(mark.dataset.tags), filter)) mark.remove();
  }
  for (const group of chart.querySelectorAll(".row, .line")) {
    if (!group.querySelector(".mark")) group.remove();
  }
  for (const rows of parts(chart, ".rows", SVGGElement)) shorten(chart, closeGaps(rows));
  return chart;
}

/**
 * Stacks the rows of a bar chart, and the bars of each, with nothing between them.
 * @param {SVGGElement} rows
 * @returns {number} The height saved.
 */
function closeGaps(rows) {
  const pitch = Number(rows.dataset.pitch);
  let top = 0;
  for (const row of parts(rows, ".row", SVGGElement)) {
    const [above, least, below] = ["above", "least", "below"].map((key) => Number(row.dataset[key]));
    const bars = parts(row, ".mark", SVGGElement);
    bars.forEach((bar, index) => moveDown(bar, above + index * pitch));
    const height = above + Math.max(bars.length * pitch, least) + below;
    const grid = part(row, ".grid", SVGPathElement);
    grid.setAttribute("d", (grid.getAttribute("d") ?? "").replace(/V[\d.]+/g, `V${height}`));
    moveDown(row, top);
    top += height;
  }
  return Number(rows.dataset.height) - top;
}

/**
 * @param {SVGSVGElement} chart
 * @param {number} saved
 */
function shorten(chart, saved) {
  for (const note of parts(chart, ".note", SVGGElement)) moveDown(note, -saved);
  const { width, height } = chart.viewBox.baseVal;
  const newHeight = Math.round(height - saved);
  chart.setAttribute("viewBox", `0 0 ${width} ${newHeight}`);
  chart.setAttribute("height", String(newHeight));
}

/**
 * @param {SVGGElement} group
 * @param {number} distance
 */
function moveDown(group, distance) {
  group.setAttribute("transform", `translate(0 ${distance})`);
}
