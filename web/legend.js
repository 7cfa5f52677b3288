// What the flame graph's colours mean.

import { percent } from "./amounts.js";
import { ROOT } from "./call-tree.js";
import { byId, element, fill, span } from "./dom.js";
import { CATEGORIES, CERTAIN_CHANGE, categoryOf } from "./palette.js";

/** @import { Figures } from "./figures.js" */
/** @import { Palette } from "./palette.js" */

/**
 * @param {Figures} figures
 * @param {Palette} palette
 */
export function showLegend(figures, palette) {
  fill(
    byId("legend"),
    ...(figures.isDiff ? changeKeys(figures, palette) : categoryKeys(figures, palette)),
  );
}

/**
 * @param {Figures} figures
 * @param {Palette} palette
 */
function changeKeys({ report }, palette) {
  const keys = report.knowsNoise
    ? { Less: -CERTAIN_CHANGE, "Within noise": 0, More: CERTAIN_CHANGE }
    : { Removed: -1, Less: -0.4, Same: 0, More: 0.4, Added: 1 };
  return Object.entries(keys).map(([title, change]) =>
    element("li", {}, swatch(palette.ofChange(change)), title),
  );
}

/**
 * Each kind of code that the profile has, with its share of the self cost.
 * @param {Figures} figures
 * @param {Palette} palette
 */
function categoryKeys({ report, selection, metric, whole }, palette) {
  const tree = report.pictured;
  const { own } = selection.weights(tree, metric);
  const byFrame = new BigInt64Array(tree.frames.function.length);
  for (let stack = ROOT + 1; stack < tree.size; stack++) byFrame[tree.frame[stack]] += own[stack];
  /** @type {Map<string, bigint>} */
  const costs = new Map();
  byFrame.forEach((cost, frame) => {
    const category = categoryOf(tree.frames, frame);
    costs.set(category, (costs.get(category) ?? 0n) + cost);
  });
  const present = Object.keys(CATEGORIES).filter((category) => costs.has(category));
  return present.map((category) =>
    element(
      "li",
      { title: "Share of the self cost" },
      swatch(palette.ofCategory(category)),
      CATEGORIES[category].title,
      span("muted", percent(costs.get(category) ?? 0n, whole)),
    ),
  );
}

/** @param {string} colour */
function swatch(colour) {
  const square = span("swatch");
  square.style.background = colour;
  return square;
}
