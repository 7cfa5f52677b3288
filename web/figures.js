// The figures that the page shows for one selection: those of a metric, or of both sides of a diff.

import { functionCosts } from "./costs.js";

/** @import { Selection } from "./selection.js" */

export class Figures {
  /**
   * @param {Selection} selection
   * @param {string} metricName An unknown name stands for the default metric.
   */
  constructor(selection, metricName) {
    const { report } = selection;
    const { metrics, defaultMetric, comparison } = report.data;
    const named = metrics.findIndex((metric) => metric.name === metricName);
    this.report = report;
    this.selection = selection;
    this.isDiff = comparison !== undefined;
    /** In a diff, this is the new side. */
    this.metric = comparison?.after ?? (named < 0 ? defaultMetric : named);
    this.metricName = comparison?.metric ?? metrics[this.metric].name;
    this.unit = metrics[this.metric].unit;
    /** The one metric, or the old and the new. */
    this.sides = comparison ? [comparison.before, comparison.after] : [this.metric];
    this.totals = this.sides.map((metric) => selection.total(metric));
    this.costs = this.sides.map((metric) => functionCosts(selection, metric));
    this.countsCalls = this.metric === report.callsMetric;
    const showsCalls = report.callsMetric >= 0 && !this.countsCalls && !this.isDiff;
    /** Call counts by function, where they are known and add to the metric. */
    this.calls = showsCalls ? functionCosts(selection, report.callsMetric).own : undefined;
    /** What shares are taken of. */
    this.whole = this.totals[this.sides.length - 1].magnitude;
    this.isEmpty = this.totals.every((total) => total.magnitude === 0n);
    this.#callers = this.sides.map((metric) => {
      const calls = selection.graph.calls.filter((call) => call[2] === metric && call[3] !== 0);
      return new Set(calls.map(([site]) => report.measured.frames.function[site]));
    });
  }

  /** For each side, the functions that make calls in its graph. They may have no known cost. */
  #callers;

  /**
   * Whether a function ran on one of the sides.
   * @param {number} fn
   * @param {number} side
   */
  ranOn(fn, side) {
    const { own, inclusive } = this.costs[side];
    return Boolean(own[fn] || inclusive[fn] || this.calls?.[fn]) || this.#callers[side].has(fn);
  }

  /** The functions that ran on any side. */
  functions() {
    const all = Array.from({ length: this.report.functionCount }, (_, fn) => fn);
    return all.filter((fn) => this.sides.some((_, side) => this.ranOn(fn, side)));
  }

  /**
   * In a diff, whether a function is on one side only.
   * @param {number} fn
   */
  status(fn) {
    if (this.ranOn(fn, 0) === this.ranOn(fn, 1)) return undefined;
    return this.ranOn(fn, 1) ? "added" : "removed";
  }

  /**
   * In a diff, a function's old and new cost. One that is absent from a side costs nothing there,
   * but one that is present may not give its inclusive cost.
   * @param {number} fn
   * @param {"own" | "inclusive"} kind
   * @returns {[bigint, bigint] | undefined}
   */
  change(fn, kind) {
    const [before, after] = this.costs.map(
      (costs, side) =>
        costs[kind][fn] ?? (kind === "own" || !this.ranOn(fn, side) ? 0n : undefined),
    );
    return before === undefined || after === undefined ? undefined : [before, after];
  }
}
