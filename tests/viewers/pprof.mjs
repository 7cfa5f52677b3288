// `go tool pprof -top` gives the figures of `profconv top`, for every function and metric.

import assert from "node:assert/strict";
import { posix } from "node:path";
import { output } from "./tools.mjs";

// A name may hold line breaks, so a row ends only where the next one's figures start.
const FIGURES = /\n *(\d+)[a-zA-Z]* +\S+% +\S+% +(\d+)[a-zA-Z]* +\S+% {2}/;

export function checkPprof(subject) {
  const file = subject.write("profile.pb.gz");
  const { metrics, functions } = subject.top();
  const labels = new Set(functions.map(labelOf));
  for (const metric of metrics) {
    const rows = top(file, metric);
    for (const label of rows.keys()) assert(labels.has(label), `${label} is not in the profile`);
    for (const label of labels) {
      // pprof merges functions that share both name and file, and omits those that cost nothing.
      const merged = functions.filter((entry) => labelOf(entry) === label);
      const { flat, cum } = rows.get(label) ?? { flat: 0, cum: 0 };
      const self = sum(merged.map((entry) => entry.self[metric.name] ?? 0));
      assert(flat === self, `self ${metric.name} of ${label} is ${flat}, not ${self}`);

      const inclusive = merged.map((entry) => entry.inclusive[metric.name]);
      if (subject.flat || inclusive.includes(undefined)) continue;
      // The bounds are equal unless functions were merged, which may have been on one stack.
      assert(
        Math.max(...inclusive) <= cum && cum <= sum(inclusive),
        `inclusive ${metric.name} of ${label} is ${cum}, not ${inclusive.join(" with ")}`,
      );
    }
  }
}

function top(file, { name, unit }) {
  const view = ["-top", "-filefunctions", "-nodefraction=0", `-sample_index=${name}`];
  if (unit !== "count") view.push(`-unit=${unit}`);
  // Go builds pprof on first use, and needs no C compiler for it this way.
  const env = { ...process.env, CGO_ENABLED: "0" };
  const text = output("go", ["tool", "pprof", ...view, file], { env });
  const cells = text.replace(/\n$/, "").split(FIGURES);
  const rows = new Map();
  for (let at = 1; at < cells.length; at += 3) {
    const [flat, cum, label] = cells.slice(at, at + 3);
    assert(!rows.has(label), `two rows for ${label}`);
    rows.set(label, { flat: Number(flat), cum: Number(cum) });
  }
  return rows;
}

function labelOf({ name, file }) {
  return file ? `${name} ${posix.normalize(file)}` : name;
}

function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}
