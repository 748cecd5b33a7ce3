// Tooltips for the marks of a chart, by pointer, touch or the arrow keys.

import { parts } from "./dom.js";

/**
 * Gives tooltips to whatever chart `plot` holds, now or later.
 * @param {HTMLElement} plot
 */
export function setUpTooltips(plot) {
  const tooltip = document.createElement("div");
  tooltip.className = "tooltip";
  tooltip.role = "status";
  tooltip.hidden = true;
  plot.after(tooltip);
  plot.tabIndex = 0;

  /** @param {Element | null | undefined} mark */
  const pointAt = (mark) => {
    plot.querySelector(".pointed")?.classList.remove("pointed");
    tooltip.hidden = !mark;
    if (!(mark instanceof SVGGElement)) return;
    mark.classList.add("pointed");
    tooltip.textContent = takeTitle(mark);
    placeBeside(tooltip, mark);
  };
  plot.addEventListener("pointerover", ({ target }) => {
    pointAt(target instanceof Element ? target.closest(".mark") : null);
  });
  plot.addEventListener("pointerleave", (event) => {
    if (event.pointerType === "mouse") pointAt(null);
  });
  plot.addEventListener("blur", () => pointAt(null));
  plot.addEventListener("keydown", (event) => {
    if (event.key === "Escape") pointAt(null);
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const marks = parts(plot, ".mark", SVGGElement);
    const index = marks.findIndex((mark) => mark.classList.contains("pointed"));
    const next = marks.at(index < 0 ? 0 : (index + step) % marks.length);
    next?.scrollIntoView({ block: "nearest" });
    pointAt(next);
  });
}

/**
 * The text of a mark's `<title>`, which is removed so that the browser shows no tooltip of its own.
 * @param {SVGGElement} mark
 * @returns {string}
 */
function takeTitle(mark) {
  const title = mark.querySelector("title");
  mark.ariaLabel ??= title?.textContent ?? "";
  title?.remove();
  return mark.ariaLabel;
}

/**
 * Puts `tooltip` above the end of `mark`, or below it at the top of the window.
 * @param {HTMLElement} tooltip
 * @param {SVGGElement} mark
 */
function placeBeside(tooltip, mark) {
  const gap = 8;
  const box = mark.getBoundingClientRect();
  const origin = (tooltip.offsetParent ?? document.documentElement).getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const left = Math.min(box.right - width / 2, origin.right - width - gap);
  const top = box.top > height + 8 * gap ? box.top - height - gap : box.bottom + gap;
  tooltip.style.left = `${Math.max(left - origin.left, gap)}px`;
  tooltip.style.top = `${top - origin.top}px`;
}
