// OpenTelemetry's own library decodes our OTLP output, which keeps the schema's rules and has the
// figures of `profconv top`.

import assert from "node:assert/strict";
import { join } from "node:path";
import { TOOLS, output } from "./tools.mjs";

/** @param {import("./profconv.mjs").Subject} subject */
export function checkOtlp(subject) {
  const python = join(TOOLS, "otlp/bin/python");
  const file = subject.write("profile.otlp");
  const decoded = JSON.parse(output(python, ["tests/viewers/otlp.py", file]));
  const { metrics, functions } = subject.top();
  assert.deepEqual(
    decoded.map(({ name, unit }) => `${name} ${unit}`).sort(),
    metrics.map(({ name, unit }) => `${name} ${unit}`).sort(),
  );
  assert.equal(decoded[0].name, metrics[0].name);
  for (const { name: metric, self } of decoded) {
    const expected = new Map();
    for (const entry of functions.filter((entry) => entry.self[metric])) {
      expected.set(entry.name, (expected.get(entry.name) ?? 0) + entry.self[metric]);
    }
    assert.deepEqual(new Map(Object.entries(self)), expected, metric);
  }
}
