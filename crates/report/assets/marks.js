// Removes from a drawn chart the marks that a filter rules out, and closes the gaps. Charts arrive
// drawn, so nothing here draws.

import { part, parts } from "./dom.js";
import { passes } from "./filters.js";

/** Said in the chart itself, so that a saved picture cannot mislead. */
const FILTERED = "Filtered: scales, ranks and ties count hidden marks too.";
const NOTE_LINE_HEIGHT = 15;

/**
 * The chart in `markup`, without what `filter` rules out.
 * @param {string} markup
 * @param {import("./filters.js").Filter} filter
 * @returns {SVGSVGElement}
 */
export function filtered(markup, filter) {
  const parsed = new DOMParser().parseFromString(markup, "image/svg+xml");
  const chart = document.adoptNode(part(parsed, "svg", SVGSVGElement));
  const marks = parts(chart, ".mark", SVGGElement);
  const ruledOut = marks.filter((mark) => !passes(new URLSearchParams(mark.dataset.tags), filter));
  if (ruledOut.length === 0) return chart;
  for (const mark of ruledOut) mark.remove();
  for (const group of chart.querySelectorAll(".row, .line")) {
    if (!group.querySelector(".mark")) group.remove();
  }
  trimLegend(chart);
  const rows = parts(chart, ".rows", SVGGElement).at(0);
  const saved = rows ? closeGaps(rows) : 0;
  for (const note of parts(chart, ".note", SVGGElement)) moveDown(note, -saved);
  changeHeight(chart, addToNote(chart, FILTERED) - saved);
  return chart;
}

/**
 * Adds a line to the small print, if the chart has any.
 * @param {SVGSVGElement} chart
 * @param {string} text
 * @returns {number} The height added.
 */
function addToNote(chart, text) {
  const last = chart.querySelector(".note text:last-child");
  const line = last?.cloneNode(true);
  if (!last || !(line instanceof SVGTextElement)) return 0;
  part(line, "tspan", SVGTSpanElement).textContent = text;
  line.setAttribute("dy", String(NOTE_LINE_HEIGHT));
  last.after(line);
  return NOTE_LINE_HEIGHT;
}

/**
 * Removes the keys of series that have no mark left.
 * @param {SVGSVGElement} chart
 */
function trimLegend(chart) {
  let freed = 0;
  let previousLeft = Infinity;
  for (const key of parts(chart, ".key", SVGGElement)) {
    const left = Number(key.dataset.left);
    if (left <= previousLeft) freed = 0;
    previousLeft = left;
    key.setAttribute("transform", `translate(${-freed} 0)`);
    if (!chart.querySelector(`.mark[data-series="${key.dataset.series}"]`)) {
      freed += Number(key.dataset.width);
      key.remove();
    }
  }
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
 * @param {number} change
 */
function changeHeight(chart, change) {
  const { width, height } = chart.viewBox.baseVal;
  const newHeight = Math.round(height + change);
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
