// Comparing a viewer's figures with ours, where the viewer has names and units of its own.

import assert from "node:assert/strict";

export const NANOSECONDS = { nanoseconds: 1, microseconds: 1e3, milliseconds: 1e6, seconds: 1e9 };

/** The sum for each key of a list of `[key, value]`. */
export function sumBy(pairs) {
  const sums = new Map();
  for (const [key, value] of pairs) sums.set(key, (sums.get(key) ?? 0) + value);
  return [...sums.values()];
}

/** Both lists have the same costs in any order, but for zeros and the error of floating point. */
export function assertSameCosts(actual, expected) {
  const rounded = (costs) =>
    costs
      .map((cost) => Math.round(cost * 1000) / 1000)
      .filter((cost) => cost !== 0)
      .sort((a, b) => b - a);
  assert(rounded(expected).length > 0, "there is nothing to compare");
  assert.deepEqual(rounded(actual), rounded(expected));
}
