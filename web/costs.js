// What functions, calls and lines cost, by the rules of `profconv top`. A cost that the input does
// not give is `undefined`, never zero.

import { ROOT } from "./call-tree.js";
import { entryOf } from "./memo.js";

/** @import { Selection } from "./selection.js" */
/** @typedef {bigint | undefined} Cost */
/** @typedef {{own: Cost[], inclusive: Cost[]}} FunctionCosts Indexed by function. */

/**
 * Self and inclusive cost, with recursion counted once.
 * @param {Selection} selection
 * @param {number} metric
 * @returns {FunctionCosts}
 */
export function functionCosts(selection, metric) {
  const { report, graph } = selection;
  const { own, inclusive } = sampledCosts(selection, metric);
  const hasGivenInclusive = new Set();
  for (const [fn, costMetric, cost] of graph.inclusive) {
    if (costMetric !== metric) continue;
    inclusive[fn] = (inclusive[fn] ?? 0n) + BigInt(cost);
    hasGivenInclusive.add(fn);
  }
  for (const [frame, costMetric, cost] of graph.own) {
    if (costMetric !== metric) continue;
    const fn = report.measured.frames.function[frame];
    own[fn] = (own[fn] ?? 0n) + BigInt(cost);
    if (!hasGivenInclusive.has(fn)) inclusive[fn] = undefined;
  }
  if (metric !== report.callsMetric) return { own, inclusive };
  // A function that ran was called, so a zero can only mean that nobody counted.
  return { own: own.map((calls) => calls || undefined), inclusive: inclusive.fill(undefined) };
}

/**
 * @param {Selection} selection
 * @param {number} metric
 * @returns {FunctionCosts}
 */
function sampledCosts(selection, metric) {
  const { measured: tree, functionCount } = selection.report;
  const weights = selection.weights(tree, metric);
  const own = new BigInt64Array(functionCount);
  const inclusive = new BigInt64Array(functionCount);
  const isInStacks = new Uint8Array(functionCount);
  for (let stack = ROOT + 1; stack < tree.size; stack++) {
    const fn = tree.function[stack];
    isInStacks[fn] = 1;
    own[fn] += weights.own[stack];
    if (tree.isFirstEntry[stack]) inclusive[fn] += weights.whole[stack];
  }
  /** @param {BigInt64Array} sums */
  const known = (sums) => Array.from(sums, (sum, fn) => (isInStacks[fn] ? sum : undefined));
  return { own: known(own), inclusive: known(inclusive) };
}

/**
 * The cost of the calls into a function and out of it, by the function at the other end. For the
 * metric that counts calls, this is how often each was made.
 * @param {Selection} selection
 * @param {number} metric
 * @param {number} fn
 */
export function callCosts(selection, metric, fn) {
  const { report, graph } = selection;
  const tree = report.measured;
  const weights = selection.weights(tree, metric);
  const callers = new Tally();
  const callees = new Tally();
  /** @type {(tally: Tally, other: number, stack: number) => void} */
  const addCall =
    metric === report.callsMetric
      ? (tally, other, stack) => tally.add(other, weights.own[stack])
      : (tally, other, stack) => tally.addOnce(other, weights.whole[stack], stack, tree.end[stack]);
  for (let stack = ROOT + 1; stack < tree.size; stack++) {
    const caller = tree.function[tree.parent[stack]];
    const callee = tree.function[stack];
    if (callee === fn && caller >= 0) addCall(callers, caller, stack);
    if (caller === fn) addCall(callees, callee, stack);
  }
  for (const [site, callee, costMetric, cost] of graph.calls) {
    if (costMetric !== metric) continue;
    const caller = tree.frames.function[site];
    if (callee === fn) callers.add(caller, BigInt(cost));
    if (caller === fn) callees.add(callee, BigInt(cost));
  }
  return { callers: callers.sums, callees: callees.sums };
}

/** @typedef {{file: number, line: number, own: bigint, inclusive: Cost}} LineCost */

/**
 * The cost of each line that a function ran. Line 0 holds what has no line.
 * @param {Selection} selection
 * @param {number} metric
 * @param {number} fn
 * @returns {LineCost[]}
 */
export function lineCosts(selection, metric, fn) {
  const { report, graph } = selection;
  const tree = report.measured;
  const weights = selection.weights(tree, metric);
  const { origin, line, column } = report.data.functions;
  // Another tool's label says where the function was running, not where it is defined.
  const labelledLine = origin[fn] === "asWritten" && !column[fn] ? line[fn] : 0;
  /** @type {Map<string, LineCost & {countedUntil: number}>} */
  const lines = new Map();
  /** @param {number} frame */
  const lineOf = (frame) => {
    const place = { file: tree.frames.file[frame], line: tree.frames.line[frame] || labelledLine };
    const unused = () => ({ ...place, own: 0n, inclusive: undefined, countedUntil: ROOT });
    return entryOf(lines, `${place.file} ${place.line}`, unused);
  };
  for (let stack = ROOT + 1; stack < tree.size; stack++) {
    if (tree.function[stack] !== fn) continue;
    const cost = lineOf(tree.frame[stack]);
    cost.own += weights.own[stack];
    if (stack < cost.countedUntil) continue;
    cost.inclusive = (cost.inclusive ?? 0n) + weights.whole[stack];
    cost.countedUntil = tree.end[stack];
  }
  for (const [frame, costMetric, own] of graph.own) {
    if (costMetric !== metric || tree.frames.function[frame] !== fn) continue;
    const cost = lineOf(frame);
    cost.own += BigInt(own);
    cost.inclusive = undefined;
  }
  return [...lines.values()].filter((cost) => cost.own || (cost.line && cost.inclusive));
}

/** Sums by function. */
class Tally {
  /** @type {Map<number, bigint>} */
  sums = new Map();
  /** @type {Map<number, number>} */
  #countedUntil = new Map();

  /**
   * @param {number} fn
   * @param {bigint} cost
   */
  add(fn, cost) {
    if (cost !== 0n) this.sums.set(fn, (this.sums.get(fn) ?? 0n) + cost);
  }

  /**
   * Adds the cost of a subtree, unless it lies within one that was added for the same function.
   * @param {number} fn
   * @param {bigint} cost
   * @param {number} stack
   * @param {number} end
   */
  addOnce(fn, cost, stack, end) {
    if (stack < (this.#countedUntil.get(fn) ?? ROOT)) return;
    this.#countedUntil.set(fn, end);
    this.add(fn, cost);
  }
}
