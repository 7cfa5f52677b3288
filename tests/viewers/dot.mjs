// Graphviz lays a call graph out with no warning, and its boxes have the figures of `top`.

import assert from "node:assert/strict";
import { output } from "./tools.mjs";

/** @param {import("./profconv.mjs").Subject} subject */
export function checkDot(subject) {
  const file = subject.write("calls.dot");
  assert(output("dot", ["-Tsvg", file]).includes("</svg>"));
  const graph = JSON.parse(output("dot", ["-Tjson0", file]));
  const { metrics, functions } = subject.top();
  const metric = metrics[0].name;
  assert.equal(Number(graph.total), metrics[0].total);

  const known = (figure) => (figure === undefined || figure === "" ? "unknown" : String(figure));
  const drawn = graph.objects.map((box) => `${box.self ?? 0} of ${known(box.inclusive)}`);
  const reported = functions
    .filter(({ self, inclusive }) => self[metric] || inclusive[metric])
    .map(({ self, inclusive }) => `${self[metric] ?? 0} of ${known(inclusive[metric])}`);
  if (reported.length <= 80) assert.deepEqual(drawn.toSorted(), reported.toSorted());
  for (const figures of drawn) assert(reported.includes(figures), `top has no ${figures}`);
}

/**
 * The boxes of a differential graph add up to both profiles.
 * @param {string} binary
 * @param {string} file Where the graph goes.
 */
export function checkDotDifference(binary, file) {
  const total = (...args) => {
    const report = JSON.parse(output(binary, ["top", "--json", ...args]));
    return report.metrics.find(({ name }) => name === report.default_metric).total;
  };
  const [old, current] = ["golden/dtrace/helpers.txt", "golden/dtrace/keys-and-two-stacks.txt"];
  output(binary, ["diff", old, current, "--quiet", "--output", file]);
  assert(output("dot", ["-Tsvg", file]).includes("</svg>"));
  const { objects } = JSON.parse(output("dot", ["-Tjson0", file]));
  const sum = (figure) => objects.reduce((sum, box) => sum + Number(box[figure]), 0);
  assert.deepEqual([sum("old_self"), sum("self")], [total(old), total(current)]);
}
