// The profile that the page shows: its trees, and the names of what is in them.

import { CallTree } from "./call-tree.js";

/** @import { Data } from "./data.js" */

/** A longer name is mostly its packages, which a label is better without even if it has room. */
const LONGEST_LABEL = 40;

export class Report {
  #beyondNoise;

  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    this.functionCount = data.functions.name.length;
    /** The stacks that figures come from, together with the call graph. */
    this.measured = new CallTree(data.measured, this.functionCount);
    /** The stacks that the flame graph draws. */
    this.pictured = data.estimated
      ? new CallTree(data.estimated, this.functionCount)
      : this.measured;
    /** The metric that holds call counts, or -1. */
    this.callsMetric = data.metrics.findIndex((metric) => metric.measure === "calls");
    this.labelValues = valuesByKey(data.labelSets);
    this.#beyondNoise = data.comparison?.beyondNoise && new Set(data.comparison.beyondNoise);
    this.knowsNoise = this.#beyondNoise !== undefined;
  }

  /** @param {number} fn */
  name(fn) {
    return this.data.functions.name[fn];
  }

  /** @param {number} fn */
  shortName(fn) {
    return this.data.functions.shortName[fn] || this.name(fn);
  }

  /**
   * Ever shorter names, such as `shop::Index::add`, `Index::add` and `add`.
   * @param {number} fn
   */
  shorterNames(fn) {
    const { briefName, bareName } = this.data.functions;
    const names = [this.shortName(fn), briefName[fn], bareName[fn]].filter(Boolean);
    return briefName[fn] && names[0].length > LONGEST_LABEL ? names.slice(1) : names;
  }

  /** @param {number} fn */
  file(fn) {
    return this.data.paths[this.data.functions.file[fn]];
  }

  /** @param {number} fn */
  module(fn) {
    return this.data.paths[this.data.functions.module[fn]];
  }

  /**
   * Where a function is defined, as `file:line:column` or as much of it as is known.
   * @param {number} fn
   */
  position(fn) {
    const { line, column } = this.data.functions;
    const file = this.file(fn);
    if (!file || !line[fn]) return file;
    return column[fn] ? `${file}:${line[fn]}:${column[fn]}` : `${file}:${line[fn]}`;
  }

  /**
   * The position with no folders and no column.
   * @param {number} fn
   */
  shortPosition(fn) {
    const file = baseName(this.file(fn));
    const line = this.data.functions.line[fn];
    return file && line ? `${file}:${line}` : file;
  }

  /**
   * The text of a source line, if the report embeds it.
   * @param {number} fn The function that runs it.
   * @param {{file: number, line: number}} place
   * @returns {string | undefined}
   */
  sourceLine(fn, { file, line }) {
    const { sources } = this.data;
    return sources.find((it) => it.file === file && (it.functions?.includes(fn) ?? true))?.lines[
      line
    ];
  }

  /**
   * Whether several runs have shown that a function's change may be no more than noise.
   * @param {number} fn
   */
  isWithinNoise(fn) {
    return this.#beyondNoise?.has(fn) === false;
  }
}

/** @param {string} path */
export function baseName(path) {
  return path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1) || path;
}

/**
 * @typedef {object} LabelValues
 * @property {string} key
 * @property {string[]} values The first stands for samples that lack the key.
 * @property {number[][]} ofSet The indexes of the values that each label set has.
 */

/**
 * @param {Data["labelSets"]} labelSets
 * @returns {LabelValues[]}
 */
function valuesByKey(labelSets) {
  const keys = new Set(labelSets.flat().map((label) => label.key));
  return [...keys].sort().map((key) => {
    const values = ["(none)"];
    /** @type {Map<string, number>} */
    const indexes = new Map();
    /** @param {{value: string, unit?: string}} label */
    const indexOf = ({ value, unit }) => {
      const text = unit ? `${value} ${unit}` : value;
      const index = indexes.get(text) ?? values.push(text) - 1;
      indexes.set(text, index);
      return index;
    };
    const ofSet = labelSets.map((labels) => {
      const found = labels.filter((label) => label.key === key).map(indexOf);
      return found.length > 0 ? found : [0];
    });
    return { key, values, ofSet };
  });
}
