// The flame graph on the page: scrolling, pointing, and zooming by mouse and by keyboard.

import { byId, freshContext } from "./dom.js";
import { foldLoss, layOut } from "./flame-layout.js";
import { ROW_HEIGHT, paintBoxes } from "./flame-paint.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @import { Box } from "./flame-layout.js" */
/** @import { Scene } from "./flame-paint.js" */
/** @import { FlameNode } from "./flame-tree.js" */
/** @import { ViewHistory } from "./view.js" */

/** The page's right margin holds the scrollbar, so the picture is as wide with one as without. */
const SCROLLBAR_ROOM = 15;
/** A picture of shallow stacks leaves the rest of the window to the tables. */
const LEAST_ROWS = 8;

export class FlameGraph {
  #scroller = byId("flame");
  #canvas = /** @type {HTMLCanvasElement} */ (byId("flame-canvas"));
  #views;
  /** @type {(Scene & {focus: FlameNode}) | undefined} */
  #scene;
  /** @type {Box[][]} */
  #rows = [];
  /** @type {Box | undefined} The frame that the pointer or the arrow keys are on. */
  #cursor;

  /**
   * @param {ViewHistory} views
   * @param {number} depth The number of frames to make room for. Deeper ones are scrolled to.
   */
  constructor(views, depth) {
    this.#views = views;
    this.#scroller.style.height = `${Math.max(depth + 1, LEAST_ROWS) * ROW_HEIGHT}px`;
    const canvas = this.#canvas;
    canvas.addEventListener("pointermove", (event) => this.#point(this.#boxUnder(event), event));
    canvas.addEventListener("pointerleave", () => this.#point(undefined));
    canvas.addEventListener("click", (event) => this.#open(this.#boxUnder(event)));
    this.#scroller.addEventListener("keydown", (event) => this.#press(event));
    this.#scroller.addEventListener("blur", () => this.#point(undefined));
    this.#scroller.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(this.#scroller);
  }

  /** @param {Scene} scene */
  show(scene) {
    const focus = scene.tree.find(this.#views.view.zoom);
    if (focus !== this.#scene?.focus) this.#scroller.scrollTop = 0;
    this.#scene = { ...scene, focus };
    this.#point(undefined);
    byId("reset-zoom").hidden = !focus.parent;
    this.#draw();
  }

  zoomOut() {
    const parent = this.#scene?.focus.parent;
    if (parent) this.#views.go({ zoom: this.#scene?.tree.address(parent) });
  }

  #draw() {
    if (!this.#scene) return;
    const { tree, focus } = this.#scene;
    const { offsetWidth, clientHeight: height, scrollTop } = this.#scroller;
    const width = offsetWidth - SCROLLBAR_ROOM;
    const rowsInSight = Math.floor(height / ROW_HEIGHT);
    const firstRow = Math.floor(scrollTop / ROW_HEIGHT);
    const neededLoss = foldLoss(tree, focus, rowsInSight);
    const loss = this.#views.view.unfolded ? undefined : neededLoss;
    // A screen more than is in sight is laid out, so that there is always somewhere to scroll to.
    this.#rows = layOut(tree, focus, { width, rowLimit: firstRow + 2 * rowsInSight + 2, loss });
    byId("fold").hidden = neededLoss === undefined;
    byId("flame-empty").hidden = this.#rows.length > 0;
    byId("flame-rows").style.height = `${Math.max(height, this.#rows.length * ROW_HEIGHT)}px`;

    const context = freshContext(this.#canvas, width, height);
    context.translate(0, -Math.round(scrollTop));
    paintBoxes(context, this.#scene, this.#rows.slice(firstRow, firstRow + rowsInSight + 2).flat());
  }

  /** @param {MouseEvent} event */
  #boxUnder(event) {
    const { left, top } = byId("flame-rows").getBoundingClientRect();
    return this.#boxAt(Math.floor((event.clientY - top) / ROW_HEIGHT), event.clientX - left);
  }

  /**
   * @param {number} row
   * @param {number} x
   */
  #boxAt(row, x) {
    return this.#rows[row]?.find((box) => box.x <= x && x < box.x + box.width);
  }

  /**
   * Moves the cursor, and describes its frame.
   * @param {Box | undefined} box
   * @param {{x: number, y: number}} [pointer] Without one, the tooltip goes under the frame.
   */
  #point(box, pointer) {
    const outline = byId("flame-cursor");
    this.#cursor = box;
    this.#canvas.style.cursor = box ? "pointer" : "";
    outline.hidden = !box;
    if (!box || !this.#scene) return hideTooltip();
    outline.style.left = `${Math.round(box.x)}px`;
    outline.style.top = `${box.row * ROW_HEIGHT}px`;
    outline.style.width = `${Math.max(2, Math.round(box.width) - 1)}px`;
    outline.style.height = `${ROW_HEIGHT - 1}px`;
    if (!pointer) outline.scrollIntoView({ block: "nearest" });
    const { left, bottom } = outline.getBoundingClientRect();
    showTooltip(this.#scene.tree, box, pointer ?? { x: left, y: bottom - 8 });
  }

  /**
   * Unfolds a fold, or zooms to a frame and selects its function.
   * @param {Box | undefined} box
   */
  #open(box) {
    if (!box || !this.#scene) return;
    if (box.folded && !box.isAncestor) return this.#views.go({ unfolded: "1" });
    const { node } = box;
    this.#views.go({ zoom: this.#scene.tree.address(node), fn: node.parent ? `${node.fn}` : "" });
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const focusBox = () => this.#rows.find(([box]) => !box.isAncestor)?.[0];
    const box = this.#cursor ?? focusBox();
    if (!box) return;
    const row = this.#rows[box.row];
    const at = row.findIndex((other) => other.node === box.node);
    /** @type {Record<string, Box | undefined>} */
    const neighbours = {
      ArrowUp: this.#boxAt(box.row - 1, box.x + box.width / 2),
      ArrowDown: this.#boxAt(box.row + 1, box.x),
      ArrowLeft: row[at - 1],
      ArrowRight: row[at + 1],
    };
    if (event.key in neighbours) {
      this.#point(neighbours[event.key] ?? box);
    } else if (event.key === "Enter") {
      this.#open(box);
    } else if (event.key === " ") {
      if (box.node.parent) this.#views.go({ fn: `${box.node.fn}` });
      this.#point(box);
    } else {
      return;
    }
    event.preventDefault();
  }
}
