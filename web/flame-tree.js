// The frames of a flame graph: stacks merged by function, from the root down or from the leaves up.
// A frame's children are worked out when they are first drawn, so the work follows what is in sight
// and not the size of the profile.

import { ROOT } from "./call-tree.js";
import { parsePair } from "./view.js";

/** @import { Figures } from "./figures.js" */

/**
 * @typedef {object} FlameNode
 * @property {number} fn The function, or -1 for the root.
 * @property {FlameNode | undefined} parent
 * @property {number} depth
 * @property {number} size What the frame's width is in proportion to.
 * @property {number[]} stacks The stacks whose innermost frames are merged here.
 * @property {number[]} leaves If inverted, the sampled stack that led up to each of `stacks`.
 * @property {FlameNode[]} [children]
 */

export class FlameTree {
  #tree;
  #weights;
  /** The size of each stack: its own if inverted, and otherwise that of its subtree. */
  #sizes;

  /**
   * @param {Figures} figures
   * @param {"topDown" | "inverted"} direction
   * @param {string} widths In a diff, `old` or `new` sizes frames by one side instead of both.
   */
  constructor(figures, direction, widths) {
    const tree = figures.report.pictured;
    this.figures = figures;
    this.isInverted = direction === "inverted";
    this.#tree = tree;
    this.#weights = figures.sides.map((metric) => figures.selection.weights(tree, metric));
    this.#sizes = new Float64Array(tree.size);
    const side = figures.isDiff ? ["old", "new"].indexOf(widths) : -1;
    for (const { own } of side < 0 ? this.#weights : [this.#weights[side]]) this.#addSizes(own);
    this.root = this.isInverted ? this.#invertedRoot() : this.#topDownRoot();
  }

  /** @param {BigInt64Array} own */
  #addSizes(own) {
    const sizes = this.#sizes;
    for (let stack = ROOT; stack < sizes.length; stack++) {
      if (own[stack] !== 0n) sizes[stack] += Math.abs(Number(own[stack]));
    }
  }

  /** @returns {FlameNode} */
  #topDownRoot() {
    const sizes = this.#sizes;
    const { parent } = this.#tree;
    for (let stack = sizes.length - 1; stack > ROOT; stack--) sizes[parent[stack]] += sizes[stack];
    return { fn: -1, parent: undefined, depth: 0, size: sizes[ROOT], stacks: [ROOT], leaves: [] };
  }

  /** @returns {FlameNode} */
  #invertedRoot() {
    const leaves = [];
    let size = 0;
    for (let stack = ROOT; stack < this.#sizes.length; stack++) {
      if (this.#sizes[stack] > 0) leaves.push(stack);
      size += this.#sizes[stack];
    }
    return { fn: -1, parent: undefined, depth: 0, size, stacks: leaves, leaves };
  }

  /**
   * The widest first.
   * @param {FlameNode} node
   */
  children(node) {
    node.children ??= this.#merge(node).sort((a, b) => b.size - a.size || a.fn - b.fn);
    return node.children;
  }

  /** @param {FlameNode} node */
  #merge(node) {
    const tree = this.#tree;
    /** @type {Map<number, FlameNode>} */
    const byFunction = new Map();
    /** @type {(stack: number, size: number) => FlameNode} */
    const add = (stack, size) => {
      const fn = tree.function[stack];
      let child = byFunction.get(fn);
      if (!child) {
        child = { fn, parent: node, depth: node.depth + 1, size: 0, stacks: [], leaves: [] };
        byFunction.set(fn, child);
      }
      child.size += size;
      child.stacks.push(stack);
      return child;
    };
    if (this.isInverted) {
      node.leaves.forEach((leaf, at) => {
        const caller = node.parent ? tree.parent[node.stacks[at]] : leaf;
        if (caller !== ROOT) add(caller, this.#sizes[leaf]).leaves.push(leaf);
      });
    } else {
      for (const stack of node.stacks) {
        for (let callee = stack + 1; callee < tree.end[stack]; callee = tree.end[callee]) {
          if (this.#sizes[callee] > 0) add(callee, this.#sizes[callee]);
        }
      }
    }
    return [...byFunction.values()];
  }

  /**
   * For each side, the weight that a frame stands for.
   * @param {FlameNode} node
   */
  values(node) {
    return this.#weights.map(({ own, whole }) =>
      this.isInverted ? sumAt(own, node.leaves) : sumAt(whole, node.stacks),
    );
  }

  /**
   * For each side, the part of that weight which the frame's function spends itself.
   * @param {FlameNode} node
   */
  ownValues(node) {
    if (this.isInverted && node.depth !== 1) return this.#weights.map(() => 0n);
    return this.#weights.map(({ own }) => sumAt(own, node.stacks));
  }

  /**
   * The frame of the profile that gives a node its colour: that of its widest stack.
   * @param {FlameNode} node
   */
  frameOf(node) {
    const sized = this.isInverted ? node.leaves : node.stacks;
    let widest = 0;
    for (let at = 1; at < sized.length; at++) {
      if (this.#sizes[sized[at]] > this.#sizes[sized[widest]]) widest = at;
    }
    return this.#tree.frame[node.stacks[widest]];
  }

  /**
   * A short name for a frame, which holds under every metric and selection.
   * @param {FlameNode} node
   */
  address(node) {
    if (!node.parent) return "";
    return `${this.isInverted ? node.leaves[0] : node.stacks[0]}-${node.depth}`;
  }

  /**
   * The frame with an address, or the nearest one above it that has weight.
   * @param {string} address
   */
  find(address) {
    const [stack, depth] = parsePair(address) ?? [ROOT, 0];
    const path = stack < this.#tree.size ? this.#tree.functionsOf(stack) : [];
    if (!this.isInverted) path.reverse();
    let node = this.root;
    for (const fn of path.slice(0, depth)) {
      const next = this.children(node).find((child) => child.fn === fn);
      if (!next) break;
      node = next;
    }
    return node;
  }
}

/**
 * @param {BigInt64Array} weights
 * @param {number[]} stacks
 */
function sumAt(weights, stacks) {
  return stacks.reduce((sum, stack) => sum + weights[stack], 0n);
}
