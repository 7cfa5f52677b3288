// `go tool pprof -tags` gives the figures of `profconv top --by label:KEY` and of `info`.

import assert from "node:assert/strict";
import { output } from "./tools.mjs";

/**
 * @param {string} binary
 * @param {string} file A CPU profile with labels, as Go wrote it.
 */
export function checkPprofTags(binary, file) {
  const tags = pprofTags(file);
  assert(tags.size > 0, `${file} has no labels`);
  const report = (...args) => JSON.parse(output(binary, [...args, file, "--json"]));
  const { labels, default_metric: metric } = report("info");
  assert.deepEqual(new Set(labels.map((label) => label.key)), new Set(tags.keys()));
  for (const [key, values] of tags) {
    const listed = labels.filter((label) => label.key === key);
    assert.deepEqual(new Map(listed.map((label) => [label.value, label.weight])), values);

    const { groups } = report("top", "--limit", "0", "--by", `label:${key}`);
    const labelled = groups.filter((group) => group.name !== "[no label]");
    assert.deepEqual(new Map(labelled.map((group) => [group.name, group.self[metric]])), values);
  }
}

/** @returns {Map<string, Map<string, number>>} The nanoseconds of each value of each key. */
function pprofTags(file) {
  const env = { ...process.env, CGO_ENABLED: "0" };
  const text = output("go", ["tool", "pprof", "-tags", "-unit=ns", file], { env });
  const tags = new Map();
  for (const block of text.trim().split("\n\n")) {
    const key = block.match(/^ *(.+): Total /)?.[1];
    const rows = [...block.matchAll(/^ *([\d.]+)ns +\( *[\d.]+%\): (.*)$/gm)];
    if (key) tags.set(key, new Map(rows.map(([, weight, value]) => [value, Number(weight)])));
  }
  return tags;
}
