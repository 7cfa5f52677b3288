// The table cells that the function table and the details of a function share.

import { exact, grouped, growth, magnitudeOf, percent, readable, signed } from "./amounts.js";
import { element, span } from "./dom.js";

/** @import { Cost } from "./costs.js" */
/** @import { Figures } from "./figures.js" */

/**
 * A cost, and its share over a bar. Pointing at it shows every digit.
 * @param {Figures} figures
 * @param {Cost} cost
 */
export function shareCell({ unit, whole }, cost) {
  if (cost === undefined) return element("td");
  const share = span("share", percent(cost, whole));
  share.style.setProperty("--share", percent(magnitudeOf(cost), whole));
  const className = cost === 0n ? "number muted" : "number";
  const amount = span("amount", readable(cost, unit));
  return element("td", { className, title: exact(cost, unit) }, amount, share);
}

/**
 * @param {Figures} figures
 * @param {Cost} cost
 */
export function amountCell({ unit }, cost) {
  if (cost === undefined) return element("td");
  return element("td", { className: "number", title: exact(cost, unit) }, readable(cost, unit));
}

/**
 * A change from old to new, and its size beside the old.
 * @param {Figures} figures
 * @param {[bigint, bigint] | undefined} sides
 * @param {number} fn The function whose cost it is. A change within noise gets no colour.
 * @param {string} [status] Stands in for the percentage.
 */
export function changeCell({ unit, report }, sides, fn, status) {
  if (!sides) return element("td");
  const [before, after] = sides;
  const isSame = after === before || report.isWithinNoise(fn);
  const direction = isSame ? "muted" : after > before ? "more" : "less";
  return element(
    "td",
    { className: `number ${direction}`, title: exact(after - before, unit) },
    span("amount", signed(after - before, unit)),
    span("growth", status ?? (before === after ? "" : growth(before, after))),
  );
}

/** @param {Cost} count */
export function countCell(count) {
  return element("td", { className: "number" }, count === undefined ? "" : grouped(count));
}

/**
 * @param {string} shown
 * @param {string} whole What pointing at the cell shows.
 */
export function textCell(shown, whole) {
  return element("td", { className: "text", title: whole }, shown);
}

/**
 * Orders costs by size, the largest first, since a difference can be negative.
 * @param {Cost} a
 * @param {Cost} b
 */
export function bySize(a, b) {
  return Number(magnitudeOf(b ?? 0n) - magnitudeOf(a ?? 0n));
}
