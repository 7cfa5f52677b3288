// How busy each lane of the timeline is over time, by kind of code.

import { UNIT_SIZES, counted } from "./amounts.js";
import { entryOf } from "./memo.js";
import { CATEGORIES, categoryOf } from "./palette.js";

/** @import { TimelineData } from "./data.js" */
/** @import { Figures } from "./figures.js" */
/** @import { Report } from "./report.js" */
/** @typedef {{title: string, threads: number[]}} Lane */

const MOST_LANES = 5;

/**
 * The time from the first sample to the end of the last, in the unit of the axis.
 * @param {Report} report
 * @param {TimelineData} timeline
 */
export function timeSpan({ data, measured }, { tick, lengthMetric }) {
  const ticks = measured.samples.tick;
  let end = (ticks.reduce((last, next) => Math.max(last, next), 0) + 1) * tick;
  if (lengthMetric !== undefined) {
    const unit = UNIT_SIZES[data.metrics[lengthMetric].unit];
    measured.forEachValue(lengthMetric, (sample, length) => {
      end = Math.max(end, ticks[sample] * tick + Number(length) * unit);
    });
  }
  return end;
}

/**
 * A lane for each thread, the busiest first. Too many threads share lanes by name, and then the
 * least busy share the last lane.
 * @param {Report} report
 * @returns {Lane[]}
 */
export function lanesOf({ data, measured }) {
  const weights = new Float64Array(data.threads.length);
  measured.forEachValue(data.defaultMetric, (sample, value) => {
    weights[measured.samples.thread[sample]] += Number(value);
  });
  /** @type {Map<string, number[]>} */
  const groups = new Map();
  data.threads.forEach(({ label, group }, thread) => {
    entryOf(groups, data.threads.length > MOST_LANES ? group : label, () => []).push(thread);
  });
  /** @param {Lane} lane */
  const weightOf = (lane) => lane.threads.reduce((sum, thread) => sum + weights[thread], 0);
  const lanes = [...groups].map(([name, threads]) => {
    return { title: threads.length > 1 ? `${name} ×${threads.length}` : name, threads };
  });
  lanes.sort((a, b) => weightOf(b) - weightOf(a));
  if (lanes.length <= MOST_LANES) return lanes;
  const threads = lanes.splice(MOST_LANES - 1).flatMap((lane) => lane.threads);
  return [...lanes, { title: counted(threads.length, "other thread"), threads }];
}

/**
 * The weight of the chosen labels in each bin of time, whatever threads and range are chosen.
 * @param {Figures} figures
 * @param {TimelineData} timeline
 * @param {Lane[]} lanes
 * @param {{length: number, count: number}} bins
 * @returns {Float64Array[][]} By lane, then in the order of `CATEGORIES`, then by bin.
 */
export function activityOf({ report, selection, metric, unit }, timeline, lanes, bins) {
  const tree = report.measured;
  const { stack, thread, labelSet, tick } = tree.samples;
  const categories = Object.keys(CATEGORIES);
  const activity = lanes.map(() => categories.map(() => new Float64Array(bins.count)));
  const laneOf = new Int32Array(report.data.threads.length);
  lanes.forEach(({ threads }, lane) => threads.forEach((id) => (laneOf[id] = lane)));
  const categoryIndexes = tree.frames.kind.map((_, frame) =>
    categories.indexOf(categoryOf(tree.frames, frame)),
  );
  tree.forEachValue(metric, (sample, value) => {
    if (!selection.hasLabelSet[labelSet[sample]]) return;
    const sums = activity[laneOf[thread[sample]]][categoryIndexes[tree.frame[stack[sample]]]];
    const start = (tick[sample] * timeline.tick) / bins.length;
    const size = Math.abs(Number(value));
    if (metric !== timeline.lengthMetric) {
      sums[Math.floor(start)] += size;
      return;
    }
    const end = start + (size * UNIT_SIZES[unit]) / bins.length;
    for (let bin = Math.floor(start); bin < end; bin++) {
      sums[bin] += (size * (Math.min(end, bin + 1) - Math.max(start, bin))) / (end - start);
    }
  });
  return activity;
}
