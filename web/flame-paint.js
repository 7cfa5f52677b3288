// Drawing the rows of a flame graph that are in sight.

import { counted, growth, percent, readable } from "./amounts.js";
import { CERTAIN_CHANGE, categoryOf } from "./palette.js";

/** @import { Box } from "./flame-layout.js" */
/** @import { FlameTree } from "./flame-tree.js" */
/** @import { Palette } from "./palette.js" */
/** @import { Matches } from "./search.js" */

export const ROW_HEIGHT = 20;
const LABEL_MARGIN = 5;
const LEAST_LABEL_WIDTH = 26;

/**
 * @typedef {object} Scene
 * @property {FlameTree} tree
 * @property {Palette} palette
 * @property {Matches | undefined} matches
 * @property {number | undefined} selected The function whose frames are outlined.
 */

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {Box[]} boxes
 */
export function paintBoxes(context, scene, boxes) {
  const { palette, matches, selected } = scene;
  context.font = `12px ${palette.font}`;
  for (const box of boxes) {
    const isFrame = !box.folded && !box.narrowCount;
    const isMatch =
      matches !== undefined && nodesOf(scene.tree, box).some(({ fn }) => matches.has[fn]);
    const isFaded = box.isAncestor || (matches !== undefined && !isMatch);
    const left = Math.round(box.x);
    const width = Math.max(1, Math.round(box.x + box.width) - left - 1);
    context.globalAlpha = isFaded || !isFrame ? 0.4 : 1;
    context.fillStyle = isMatch ? palette.match : colourOf(scene, box);
    context.beginPath();
    context.roundRect(left, box.row * ROW_HEIGHT, width, ROW_HEIGHT - 1, width > 6 ? 2.5 : 0);
    context.fill();
    if (box.node.fn === selected && isFrame && !box.isAncestor && width > 3) {
      context.strokeStyle = palette.text;
      context.beginPath();
      context.roundRect(left + 0.5, box.row * ROW_HEIGHT + 0.5, width - 1, ROW_HEIGHT - 2, 2.5);
      context.stroke();
    }
    if (width >= LEAST_LABEL_WIDTH && !box.narrowCount)
      paintLabel(context, scene, box, isFaded ? 0.7 : 1);
  }
}

/**
 * The frames that a box stands for.
 * @param {FlameTree} tree
 * @param {Box} box
 */
function nodesOf(tree, { node, folded, narrowCount }) {
  return narrowCount ? tree.children(node).slice(-narrowCount) : (folded ?? [node]);
}

/**
 * @param {Scene} scene
 * @param {Box} box
 */
function colourOf({ tree, palette }, { node, narrowCount }) {
  if (narrowCount) return palette.border;
  if (!node.parent) return palette.neutral;
  if (!tree.figures.isDiff) {
    const category = categoryOf(tree.figures.report.pictured.frames, tree.frameOf(node));
    return palette.ofCategory(category, node.fn);
  }
  const { report } = tree.figures;
  if (report.isWithinNoise(node.fn)) return palette.ofChange(0);
  const [before, after] = tree.values(node).map(Number);
  // The few changes that are beyond noise must stand out, however small they are.
  if (report.knowsNoise) return palette.ofChange(Math.sign(after - before) * CERTAIN_CHANGE);
  const larger = Math.max(Math.abs(before), Math.abs(after), Math.abs(after - before), 1);
  return palette.ofChange((after - before) / larger);
}

/**
 * The name, and as far as there is room, the figure at the right and the position after the name.
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {Box} box
 * @param {number} opacity
 */
function paintLabel(context, { tree, palette }, box, opacity) {
  const left = Math.round(box.x) + LABEL_MARGIN;
  const middle = box.row * ROW_HEIGHT + ROW_HEIGHT / 2;
  let room = box.width - 2 * LABEL_MARGIN;
  const { names, detail } = wordsOf(tree, box);
  const shownName = fitted(context, names, room);
  const nameWidth = context.measureText(shownName).width;
  context.fillStyle = palette.text;
  context.globalAlpha = box.folded ? opacity * 0.75 : opacity;
  context.fillText(shownName, left, middle);
  if (!names.includes(shownName)) return;

  context.globalAlpha = opacity * 0.72;
  const figure = box.folded ? "" : figureOf(tree, box);
  const figureWidth = context.measureText(figure).width;
  if (nameWidth + figureWidth + 12 <= room) {
    context.fillText(figure, left + room - figureWidth - 1, middle);
    room -= figureWidth + 12;
  }
  if (nameWidth + context.measureText(detail).width + 7 <= room) {
    context.fillText(detail, left + nameWidth + 7, middle);
  }
}

/**
 * @param {FlameTree} tree
 * @param {Box} box
 */
function wordsOf(tree, { node, folded }) {
  const { report, unit, metricName } = tree.figures;
  if (folded) {
    const detail = [folded[0], node].map(({ fn }) => report.shorterNames(fn)[0]).join(" … ");
    return { names: [`+ ${counted(folded.length, "frame")}`, `+ ${folded.length}`], detail };
  }
  if (!node.parent) {
    const totals = tree.values(node).map((total) => readable(total, unit));
    return { names: ["All"], detail: `${totals.join(" → ")} ${metricName}` };
  }
  const isNative = report.data.functions.origin[node.fn] === "native";
  return {
    names: report.shorterNames(node.fn),
    detail: isNative ? "" : report.shortPosition(node.fn),
  };
}

/**
 * A frame's share, or in a diff its change, so that colour is never the only sign of it.
 * @param {FlameTree} tree
 * @param {Box} box
 */
function figureOf(tree, { node }) {
  const values = tree.values(node);
  if (!tree.figures.isDiff) return percent(values[0], tree.figures.whole);
  const [before, after] = values;
  if (before === after) return "";
  if (before === 0n) return "added";
  return after === 0n ? "removed" : growth(before, after);
}

/**
 * The first of some ever shorter names that fits, or else the last one cut short.
 * @param {CanvasRenderingContext2D} context
 * @param {string[]} names
 * @param {number} room
 */
function fitted(context, names, room) {
  /** @param {string} text */
  const widthOf = (text) => context.measureText(text).width;
  const whole = names.find((name) => widthOf(name) <= room);
  if (whole) return whole;
  const bare = names[names.length - 1];
  let length = Math.floor((bare.length * room) / widthOf(bare));
  while (length > 0 && widthOf(`${bare.slice(0, length)}…`) > room) length--;
  return length > 1 ? `${bare.slice(0, length)}…` : "";
}
