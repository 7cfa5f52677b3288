// All that is known of the frame under the pointer or the keyboard's cursor.

import { counted, growth, percent, readable, signed } from "./amounts.js";
import { byId, element, fill } from "./dom.js";
import { CATEGORIES, categoryOf } from "./palette.js";

/** @import { Figures } from "./figures.js" */
/** @import { Box } from "./flame-layout.js" */
/** @import { FlameNode, FlameTree } from "./flame-tree.js" */

const MOST_FOLDED_NAMES = 12;
const POINTER_GAP = 14;

/**
 * @param {FlameTree} tree
 * @param {Box} box
 * @param {{x: number, y: number}} point In the window.
 */
export function showTooltip(tree, box, { x, y }) {
  const tooltip = byId("tooltip");
  fill(tooltip, ...factsOf(tree, box));
  tooltip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const left = Math.min(x + POINTER_GAP, document.documentElement.clientWidth - width - 8);
  const top = y + POINTER_GAP + height < innerHeight ? y + POINTER_GAP : y - POINTER_GAP - height;
  tooltip.style.translate = `${Math.max(left, 0)}px ${Math.max(top, 0)}px`;
}

export function hideTooltip() {
  byId("tooltip").hidden = true;
}

/**
 * @param {FlameTree} tree
 * @param {Box} box
 */
function factsOf(tree, box) {
  if (box.folded) return foldFacts(tree, box, box.folded);
  if (!box.narrowCount) return frameFacts(tree, box.node);
  const heading = element("h3", {}, counted(box.narrowCount, "narrow frame"));
  return [heading, element("footer", {}, "Zoom in or search to see them")];
}

/**
 * @param {FlameTree} tree
 * @param {Box} box
 * @param {FlameNode[]} folded
 */
function foldFacts({ figures }, box, folded) {
  const shown = folded.slice(0, MOST_FOLDED_NAMES);
  const rest = folded.length - shown.length;
  return [
    element("h3", {}, counted(folded.length, "frame")),
    ...shown.map((node) => element("p", {}, figures.report.shortName(node.fn))),
    rest > 0 && element("p", {}, `and ${rest} more`),
    element("footer", {}, box.isAncestor ? "Click to go back up" : "Click to unfold"),
  ];
}

/**
 * @param {FlameTree} tree
 * @param {FlameNode} node
 */
function frameFacts(tree, node) {
  const { figures } = tree;
  const { report } = figures;
  if (!node.parent) {
    const total = element("table", {}, costRow(figures, "Total", tree.values(node)));
    return [element("h3", {}, "All"), total];
  }
  const category = CATEGORIES[categoryOf(report.pictured.frames, tree.frameOf(node))];
  const places = [report.position(node.fn), report.module(node.fn)].filter(Boolean);
  const isCaller = tree.isInverted && node.depth > 1;
  const costs = element(
    "table",
    {},
    !tree.isInverted && !figures.countsCalls && costRow(figures, "Inclusive", tree.values(node)),
    !isCaller && costRow(figures, figures.countsCalls ? "Calls" : "Self", tree.ownValues(node)),
    isCaller && costRow(figures, "Through this caller", tree.values(node)),
  );
  const isEstimated = report.data.graph.calls.length > 0;
  return [
    element("h3", {}, report.name(node.fn)),
    ...places.map((place) => element("p", {}, place)),
    costs,
    element(
      "footer",
      {},
      category.title,
      isEstimated && " · estimated from the call graph",
      report.isWithinNoise(node.fn) && " · within noise",
    ),
  ];
}

/**
 * @param {Figures} figures
 * @param {string} title
 * @param {bigint[]} values One for each side.
 */
function costRow({ isDiff, unit, whole }, title, values) {
  const [before, after] = values;
  const amounts = values.map((value) => readable(value, unit)).join(" → ");
  const cells = isDiff
    ? [amounts, signed(after - before, unit), growth(before, after)]
    : [amounts, percent(values[0], whole)];
  const heading = element("th", {}, title);
  return element("tr", {}, heading, ...cells.map((cell) => element("td", {}, cell)));
}
