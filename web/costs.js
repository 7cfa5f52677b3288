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

/** @typedef {{cost: Cost, isRecursive: boolean}} CallCost */

/**
 * The calls into a function and out of it, by the function at the other end. A call costs the
 * weight with which it entered a function that was not running yet, so a function's callers add up
 * to its inclusive cost at most. For the metric that counts calls, it costs their number.
 * @param {Selection} selection
 * @param {number} metric
 * @param {number} fn
 */
export function callCosts(selection, metric, fn) {
  const { report, graph } = selection;
  const tree = report.measured;
  const countsCalls = metric === report.callsMetric;
  const weights = selection.weights(tree, metric)[countsCalls ? "own" : "whole"];
  /** @type {Record<"callers" | "callees", Map<number, CallCost>>} */
  const ends = { callers: new Map(), callees: new Map() };
  /** @type {(caller: number, callee: number, call: CallCost) => void} */
  const add = (caller, callee, call) => {
    if (callee === fn) ends.callers.set(caller, sumOfCalls(ends.callers.get(caller), call));
    if (caller === fn) ends.callees.set(callee, sumOfCalls(ends.callees.get(callee), call));
  };
  for (let stack = ROOT + 1; stack < tree.size; stack++) {
    const caller = tree.function[tree.parent[stack]];
    const callee = tree.function[stack];
    if ((caller !== fn && callee !== fn) || caller < 0 || weights[stack] === 0n) continue;
    const isRecursive = !tree.isFirstEntry[stack];
    add(caller, callee, { cost: isRecursive && !countsCalls ? 0n : weights[stack], isRecursive });
  }
  for (const [caller, callee, costMetric, cost, isRecursive] of graph.edges) {
    if (costMetric !== metric || (caller !== fn && callee !== fn)) continue;
    add(caller, callee, { cost: cost === null ? undefined : BigInt(cost), isRecursive });
  }
  return ends;
}

/**
 * @param {CallCost | undefined} sum
 * @param {CallCost} call
 * @returns {CallCost}
 */
function sumOfCalls(sum, call) {
  if (!sum) return call;
  const cost = call.cost === undefined ? sum.cost : (sum.cost ?? 0n) + call.cost;
  return { cost, isRecursive: sum.isRecursive || call.isRecursive };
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
  /** @type {(frame: number, costMetric: number) => boolean} */
  const isWanted = (frame, costMetric) =>
    costMetric === metric && tree.frames.function[frame] === fn;
  const hasCalls = graph.calls.some((call) => call[2] === metric);
  for (const [frame, costMetric, own] of graph.own) {
    if (!isWanted(frame, costMetric)) continue;
    const cost = lineOf(frame);
    cost.own += BigInt(own);
    cost.inclusive = hasCalls ? (cost.inclusive ?? 0n) + BigInt(own) : undefined;
  }
  for (const [site, , costMetric, callCost] of graph.calls) {
    if (!isWanted(site, costMetric)) continue;
    const cost = lineOf(site);
    cost.inclusive = (cost.inclusive ?? 0n) + BigInt(callCost);
  }
  for (const site of graph.recursiveSites) {
    if (isWanted(site, metric)) lineOf(site).inclusive = undefined;
  }
  return [...lines.values()].filter((cost) => cost.own || (cost.line && cost.inclusive));
}
