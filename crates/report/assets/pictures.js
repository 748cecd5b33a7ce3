// Saves a chart as SVG or PNG. Either is light whatever the page's theme, since the chart's own
// colours are those for paper.

import { download } from "./dom.js";

/** Browsers refuse a canvas with a longer side. */
const LONGEST_CANVAS_SIDE = 16_000;

/**
 * @param {SVGSVGElement} chart
 * @param {string} name Without an extension.
 * @param {string} extension `svg` or `png`.
 * @returns {Promise<void>}
 */
export async function savePicture(chart, name, extension) {
  const svg = standalone(chart);
  download(extension === "png" ? await rasterise(svg) : svg, `${name}.${extension}`);
}

/**
 * The chart as a file, with the page's embedded font.
 * @param {SVGSVGElement} chart
 * @returns {Blob}
 */
function standalone(chart) {
  const rules = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules]);
  const fonts = rules.filter((rule) => rule instanceof CSSFontFaceRule).map((rule) => rule.cssText);
  // Added as text: a content security policy would object to a new style element.
  const markup = new XMLSerializer().serializeToString(chart);
  const end = markup.lastIndexOf("</svg>");
  const pieces = [markup.slice(0, end), "<style>", ...fonts, "</style></svg>\n"];
  return new Blob(pieces, { type: "image/svg+xml" });
}

/**
 * @param {Blob} svg
 * @returns {Promise<Blob>}
 */
async function rasterise(svg) {
  const image = new Image();
  image.src = URL.createObjectURL(svg);
  try {
    await image.decode();
  } finally {
    URL.revokeObjectURL(image.src);
  }
  const zoom = Math.min(2, LONGEST_CANVAS_SIDE / image.height);
  const canvas = new OffscreenCanvas(image.width * zoom, image.height * zoom);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
