// Placing frames in rows, the root at the top. Where the hot path is deeper than the screen, runs of
// frames that only pass their weight on are folded into one row.

/** @import { FlameNode, FlameTree } from "./flame-tree.js" */

/**
 * @typedef {object} Box
 * @property {FlameNode} node For a fold, its last frame; for narrow frames, their parent.
 * @property {FlameNode[]} [folded] The frames that a fold stands for.
 * @property {number} [narrowCount] It stands for this many frames that are too narrow to draw.
 * @property {number} row
 * @property {number} x
 * @property {number} width
 * @property {boolean} [isAncestor] It is above the frame that was zoomed to.
 */

/** Frames of fewer pixels share one bar. A gap in their place would read as self cost. */
const LEAST_WIDTH = 1;
/** A hot path ends where it has less than this share of the picture. */
const HOT_SHARE = 0.05;
/** The shares of the picture that may branch off within one fold, tried in this order. */
const FOLD_LOSSES = [0.002, 0.01, 0.03, 0.06];
/** Fewer frames than this are not worth a fold. */
const LEAST_FOLDED = 3;

/**
 * The least loss at which folds bring the end of the hot path into sight.
 * @param {FlameTree} tree
 * @param {FlameNode} focus
 * @param {number} rowsInSight
 * @returns {number | undefined} Nothing, if no fold is needed.
 */
export function foldLoss(tree, focus, rowsInSight) {
  // An inverted graph starts with what is hot.
  if (tree.isInverted) return undefined;
  /** @param {number | undefined} loss */
  const fits = (loss) => {
    const rows = layOut(tree, focus, { width: 1 / HOT_SHARE, rowLimit: rowsInSight + 1, loss });
    return rows[rowsInSight]?.every((box) => box.narrowCount) ?? true;
  };
  return fits(undefined) ? undefined : (FOLD_LOSSES.find(fits) ?? FOLD_LOSSES.at(-1));
}

/**
 * @param {FlameTree} tree
 * @param {FlameNode} focus The frame that takes the full width.
 * @param {{width: number, rowLimit: number, loss: number | undefined}} options
 * @returns {Box[][]} Each row from left to right.
 */
export function layOut(tree, focus, { width, rowLimit, loss }) {
  if (focus.size === 0) return [];
  const scale = width / focus.size;
  const rows = ancestorBoxes(focus, width).map((box) => [box]);
  /** @type {Box[]} */
  let row = [{ node: focus, row: rows.length, x: 0, width }];
  while (row.length > 0 && rows.length < rowLimit) {
    rows.push(row);
    row = row.flatMap((box) => {
      if (box.narrowCount) return [];
      const mayFold = loss !== undefined && !box.folded && box.node.size >= focus.size * HOT_SHARE;
      const folded = mayFold ? passingFrames(tree, box.node, loss * focus.size) : [];
      if (folded.length < LEAST_FOLDED) return childBoxes(tree, box, scale);
      const node = folded[folded.length - 1];
      return [{ node, folded, row: box.row + 1, x: box.x, width: folded[0].size * scale }];
    });
  }
  return rows;
}

/**
 * @param {FlameTree} tree
 * @param {Box} parent
 * @param {number} scale
 */
function childBoxes(tree, parent, scale) {
  /** @type {Box[]} */
  const boxes = [];
  let x = parent.x;
  const row = parent.row + 1;
  const narrow = { node: parent.node, row, width: 0, narrowCount: 0 };
  for (const node of tree.children(parent.node)) {
    const width = node.size * scale;
    if (width >= LEAST_WIDTH) {
      boxes.push({ node, row, x, width });
      x += width;
    } else {
      narrow.width += width;
      narrow.narrowCount++;
    }
  }
  if (narrow.width >= LEAST_WIDTH) boxes.push({ ...narrow, x });
  return boxes;
}

/**
 * The run of frames below `top` that pass nearly all of its weight on to one callee. It ends where
 * the user's own code calls a library, since that is the place to make a change.
 * @param {FlameTree} tree
 * @param {FlameNode} top
 * @param {number} mostLost
 */
function passingFrames(tree, top, mostLost) {
  const leastSize = Math.max(top.size - mostLost, top.size * 0.8);
  const { ownCode } = tree.figures.report.pictured.frames;
  const run = [];
  let wasOwnCode = false;
  for (let [node] = tree.children(top); node?.size >= leastSize; [node] = tree.children(node)) {
    const isOwnCode = ownCode[tree.frameOf(node)];
    if (wasOwnCode && !isOwnCode) break;
    wasOwnCode = isOwnCode;
    run.push(node);
  }
  // The last frame is where the weight is spent or divides, so it stays in sight.
  return run.slice(0, -1);
}

/**
 * The way back from a zoomed frame, in a few rows however deep it is.
 * @param {FlameNode} focus
 * @param {number} width
 * @returns {Box[]}
 */
function ancestorBoxes(focus, width) {
  const ancestors = [];
  for (let node = focus.parent; node; node = node.parent) ancestors.push(node);
  ancestors.reverse();
  /** @type {Pick<Box, "node" | "folded">[]} */
  const parts = ancestors.map((node) => ({ node }));
  const folded = ancestors.slice(1, -2);
  if (folded.length >= LEAST_FOLDED) {
    parts.splice(1, folded.length, { node: folded[folded.length - 1], folded });
  }
  return parts.map((part, row) => ({ ...part, row, x: 0, width, isAncestor: true }));
}
