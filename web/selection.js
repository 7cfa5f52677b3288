// The samples of the chosen threads, labels and time range, summed by stack. Sums are 64-bit
// integers, as they are in profconv, so they stay exact above 2^53.

import { UNIT_SIZES, magnitudeOf } from "./amounts.js";
import { ROOT } from "./call-tree.js";
import { entryOf } from "./memo.js";
import { parseIds, parsePair } from "./view.js";

/** @import { CallTree } from "./call-tree.js" */
/** @import { GraphData } from "./data.js" */
/** @import { Report } from "./report.js" */
/** @import { View } from "./view.js" */

/**
 * @typedef {object} Weights
 * @property {BigInt64Array} own The weight of the samples that end at each stack.
 * @property {BigInt64Array} whole The weight of each stack's subtree.
 * @property {bigint} magnitude The sum of the samples' absolute values.
 */

/** @type {GraphData} */
const NO_GRAPH = { own: [], inclusive: [], calls: [], edges: [], recursiveSites: [] };

export class Selection {
  /** @type {Map<string, Weights>} */
  #weights = new Map();

  /**
   * @param {Report} report
   * @param {Pick<View, "threads" | "labels" | "range">} view
   */
  constructor(report, { threads, labels, range }) {
    const { data, labelValues } = report;
    const labelFields = labels.split("_");
    this.report = report;
    this.hasThread = parseIds(threads, data.threads.length);
    /** For each label key, which of its values are chosen. */
    this.hasLabelValue = labelValues.map(({ values }, key) =>
      parseIds(labelFields[key], values.length),
    );
    this.hasLabelSet = data.labelSets.map((_, set) =>
      labelValues.every(({ ofSet }, key) =>
        ofSet[set].some((value) => this.hasLabelValue[key][value]),
      ),
    );
    this.range = data.timeline && parsePair(range);
    this.isEverything = !this.range && [...this.hasThread, ...this.hasLabelSet].every(Boolean);
    /** A call graph's weight is on no thread and has no label, so any choice leaves it out. */
    this.graph = this.isEverything ? data.graph : NO_GRAPH;
  }

  /**
   * @param {CallTree} tree
   * @param {number} metric
   */
  weights(tree, metric) {
    const key = `${metric} ${tree === this.report.measured}`;
    return entryOf(this.#weights, key, () => this.#sum(tree, metric));
  }

  /**
   * The total of a metric, and the sum of absolute values, of which shares are taken.
   * @param {number} metric
   */
  total(metric) {
    const weights = this.weights(this.report.measured, metric);
    let value = weights.whole[ROOT];
    let magnitude = weights.magnitude;
    for (const [, costMetric, cost] of this.graph.own) {
      if (costMetric !== metric) continue;
      value += BigInt(cost);
      magnitude += magnitudeOf(BigInt(cost));
    }
    return { value, magnitude };
  }

  /**
   * @param {CallTree} tree
   * @param {number} metric
   * @returns {Weights}
   */
  #sum(tree, metric) {
    const { stack, thread, labelSet } = tree.samples;
    const own = new BigInt64Array(tree.size);
    let magnitude = 0n;
    tree.forEachValue(metric, (sample, value) => {
      if (!this.hasThread[thread[sample]] || !this.hasLabelSet[labelSet[sample]]) return;
      const part = this.#partInRange(tree.samples.tick[sample], metric, value);
      own[stack[sample]] += part;
      magnitude += magnitudeOf(part);
    });
    return { own, whole: tree.rollUp(own), magnitude };
  }

  /**
   * The part of a sample's value that lies in the time range, by the rule of `--window`.
   * @param {number} tick
   * @param {number} metric
   * @param {bigint} value
   */
  #partInRange(tick, metric, value) {
    const { timeline, metrics } = this.report.data;
    if (!this.range || !timeline) return value;
    const [from, to] = this.range;
    const time = tick * timeline.tick;
    if (metric !== timeline.lengthMetric) return from <= time && time < to ? value : 0n;
    // An interval is clipped to whole units, so that adjacent ranges add up.
    const unit = UNIT_SIZES[metrics[metric].unit];
    /** @param {number} limit */
    const unitsBefore = (limit) => {
      const units = BigInt(Math.max(0, Math.floor((limit - time) / unit)));
      return units < value ? units : value;
    };
    return unitsBefore(to) - unitsBefore(from);
  }
}
