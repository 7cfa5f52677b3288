// Finding functions by name, file or module, and the weight of the stacks that hold them.

import { ROOT } from "./call-tree.js";

/** @import { Figures } from "./figures.js" */
/** @import { Report } from "./report.js" */

/**
 * @typedef {object} Matches
 * @property {Uint8Array} has 1 for each function that matches.
 * @property {boolean} isValid False for a regular expression that cannot be parsed.
 */

/**
 * Text matches in either case. A regular expression is taken as it is written.
 * @param {Report} report
 * @param {string} query
 * @param {"text" | "regex"} syntax
 * @returns {Matches | undefined}
 */
export function findFunctions(report, query, syntax) {
  if (query === "") return undefined;
  const has = new Uint8Array(report.functionCount);
  let pattern;
  try {
    const literal = query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    pattern = syntax === "regex" ? new RegExp(query) : new RegExp(literal, "i");
  } catch {
    return { has, isValid: false };
  }
  const { name, shortName, file, module } = report.data.functions;
  /** @param {string} text */
  const isMatch = (text) => text !== "" && pattern.test(text);
  const hasPath = report.data.paths.map(isMatch);
  for (let fn = 0; fn < has.length; fn++) {
    const isPlaced = hasPath[file[fn]] || hasPath[module[fn]];
    has[fn] = isPlaced || isMatch(name[fn]) || isMatch(shortName[fn]) ? 1 : 0;
  }
  return { has, isValid: true };
}

/**
 * For each side, the weight of the stacks that hold a match, each counted once.
 * @param {Figures} figures
 * @param {Matches} matches
 */
export function matchedWeights({ report, selection, sides }, matches) {
  const tree = report.pictured;
  return sides.map((metric) => {
    const { whole } = selection.weights(tree, metric);
    let sum = 0n;
    for (let stack = ROOT + 1; stack < tree.size;) {
      const isMatch = matches.has[tree.function[stack]];
      if (isMatch) sum += whole[stack];
      stack = isMatch ? tree.end[stack] : stack + 1;
    }
    return sum;
  });
}
