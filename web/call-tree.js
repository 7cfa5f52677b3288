// The tree of stacks and its samples, as columns. Stacks are in depth-first order, so a subtree is
// a range of ids, and no walk has to recurse.

import { runningSums } from "./data.js";

/** @import { TreeData } from "./data.js" */

/** The stack with no frames. */
export const ROOT = 0;

export class CallTree {
  /**
   * @param {TreeData} data
   * @param {number} functionCount
   */
  constructor({ frames, stacks, samples }, functionCount) {
    this.frames = frames;
    this.size = stacks.frame.length + 1;
    this.parent = new Int32Array(this.size);
    this.frame = new Int32Array(this.size);
    /** The innermost function of each stack. The root's is -1. */
    this.function = new Int32Array(this.size).fill(-1);
    /** The first stack after each one's subtree. */
    this.end = new Int32Array(this.size).fill(this.size);
    /** 1 where the innermost function appears nowhere above, so that recursion counts once. */
    this.isFirstEntry = new Uint8Array(this.size);
    /** The number of frames in each stack. */
    this.depth = new Int32Array(this.size);
    this.#link(stacks, functionCount);

    this.samples = {
      stack: runningSums(samples.stackStep, Int32Array),
      tick: runningSums(samples.tickStep, Float64Array),
      thread: samples.thread,
      labelSet: samples.labelSet,
      metrics: samples.metrics,
    };
  }

  /**
   * @param {TreeData["stacks"]} stacks
   * @param {number} functionCount
   */
  #link(stacks, functionCount) {
    const openCalls = new Int32Array(functionCount);
    for (let stack = 1; stack < this.size; stack++) {
      let parent = stack - 1;
      for (let left = stacks.returns[stack - 1]; left > 0; left--) {
        this.end[parent] = stack;
        openCalls[this.function[parent]]--;
        parent = this.parent[parent];
      }
      this.depth[stack] = this.depth[parent] + 1;
      const frame = stacks.frame[stack - 1];
      const fn = this.frames.function[frame];
      this.parent[stack] = parent;
      this.frame[stack] = frame;
      this.function[stack] = fn;
      this.isFirstEntry[stack] = openCalls[fn] === 0 ? 1 : 0;
      openCalls[fn]++;
    }
  }

  /**
   * Visits each sample that has a value in a metric.
   * @param {number} metric
   * @param {(sample: number, value: bigint) => void} visit
   */
  forEachValue(metric, visit) {
    const { sampleStep, value } = this.samples.metrics[metric];
    let sample = 0;
    for (let at = 0; at < value.length; at++) {
      sample += sampleStep[at];
      visit(sample, BigInt(value[at]));
    }
  }

  /**
   * The number of frames that all but a hundredth of a metric's weight stays within.
   * @param {number} metric
   */
  usualDepth(metric) {
    const weights = new Float64Array(this.depth.reduce((a, b) => Math.max(a, b)) + 1);
    this.forEachValue(metric, (sample, value) => {
      weights[this.depth[this.samples.stack[sample]]] += Math.abs(Number(value));
    });
    let allowed = weights.reduce((a, b) => a + b) / 100;
    let depth = weights.length - 1;
    while (depth > 0 && weights[depth] <= allowed) allowed -= weights[depth--];
    return depth;
  }

  /**
   * Turns each stack's own weight into that of its whole subtree.
   * @param {BigInt64Array} own
   */
  rollUp(own) {
    const whole = own.slice();
    const parent = this.parent;
    for (let stack = this.size - 1; stack > ROOT; stack--) whole[parent[stack]] += whole[stack];
    return whole;
  }

  /**
   * The functions of a stack, the innermost first.
   * @param {number} stack
   */
  functionsOf(stack) {
    const functions = [];
    for (let at = stack; at !== ROOT; at = this.parent[at]) functions.push(this.function[at]);
    return functions;
  }
}
