// The columns of the function table, for one profile and for a diff.

import { amountCell, bySize, changeCell, countCell, shareCell, textCell } from "./cells.js";
import { baseName } from "./report.js";

/** @import { Cost } from "./costs.js" */
/** @import { Figures } from "./figures.js" */

/**
 * @typedef {object} Column
 * @property {string} key Its name in the fragment.
 * @property {string} title
 * @property {"number" | "text"} kind Numbers are sorted from the largest, and text from A.
 * @property {(fn: number) => HTMLElement} cell
 * @property {(a: number, b: number) => number} compare
 */

/**
 * Leaves out the columns of which the profile knows nothing.
 * @param {Figures} figures
 * @returns {Column[]}
 */
export function columnsOf(figures) {
  const { report } = figures;
  const { file, module } = report.data.functions;
  /** @param {number[]} paths */
  const isKnown = (paths) => paths.some((path) => report.data.paths[path] !== "");
  const name = textColumn(
    "name",
    "Function",
    (fn) => report.shortName(fn),
    (fn) => report.name(fn),
  );
  const modules = textColumn(
    "module",
    "Module",
    (fn) => baseName(report.module(fn)),
    (fn) => report.module(fn),
  );
  const positions = textColumn(
    "position",
    "Position",
    (fn) => report.shortPosition(fn),
    (fn) => report.position(fn),
  );
  return [
    ...(figures.isDiff ? changeColumns(figures) : costColumns(figures)),
    name,
    // The figures of a diff leave room for one of these alone.
    ...(isKnown(module) && !(figures.isDiff && isKnown(file)) ? [modules] : []),
    ...(isKnown(file) ? [positions] : []),
  ];
}

/** @param {Figures} figures */
function costColumns(figures) {
  const { calls, countsCalls } = figures;
  const [{ own, inclusive }] = figures.costs;
  /** @type {(key: string, title: string, costs: Cost[]) => Column} */
  const shareColumn = (key, title, costs) =>
    numberColumn(key, title, costs, (fn) => shareCell(figures, costs[fn]));
  if (countsCalls) return [shareColumn("self", "Calls", own)];
  return [
    shareColumn("self", "Self", own),
    shareColumn("inclusive", "Inclusive", inclusive),
    ...(calls ? [numberColumn("calls", "Calls", calls, (fn) => countCell(calls[fn]))] : []),
  ];
}

/** @param {Figures} figures */
function changeColumns(figures) {
  const [before, after] = figures.costs;
  /** @type {(key: string, title: string, kind: "own" | "inclusive") => Column} */
  const changeColumn = (key, title, kind) => {
    const sides = after.own.map((_, fn) => figures.change(fn, kind));
    const changes = sides.map((pair) => pair && pair[1] - pair[0]);
    const cell = (/** @type {number} */ fn) =>
      changeCell(figures, sides[fn], fn, figures.status(fn));
    const column = numberColumn(key, title, changes, cell);
    /** @param {number} fn */
    const noise = (fn) => Number(figures.report.isWithinNoise(fn));
    return { ...column, compare: (a, b) => noise(a) - noise(b) || column.compare(a, b) };
  };
  return [
    changeColumn("self", "Self change", "own"),
    changeColumn("inclusive", "Inclusive change", "inclusive"),
    numberColumn("old", "Old self", before.own, (fn) => amountCell(figures, before.own[fn] ?? 0n)),
    numberColumn("new", "New self", after.own, (fn) => amountCell(figures, after.own[fn] ?? 0n)),
  ];
}

/**
 * @param {string} key
 * @param {string} title
 * @param {Cost[]} values
 * @param {Column["cell"]} cell
 * @returns {Column}
 */
function numberColumn(key, title, values, cell) {
  return { key, title, kind: "number", cell, compare: (a, b) => bySize(values[a], values[b]) };
}

/**
 * @param {string} key
 * @param {string} title
 * @param {(fn: number) => string} shortText
 * @param {(fn: number) => string} wholeText
 * @returns {Column}
 */
function textColumn(key, title, shortText, wholeText) {
  return {
    key,
    title,
    kind: "text",
    cell: (fn) => textCell(shortText(fn), wholeText(fn)),
    compare: (a, b) => shortText(a).localeCompare(shortText(b), "en"),
  };
}
