// A pprof file that has passed through profconv shows all that the original does in `pprof -raw`,
// and is equal to it as a `-diff_base`.

import assert from "node:assert/strict";
import { output } from "./tools.mjs";

/**
 * @param {string} binary
 * @param {string} original
 * @param {string} copy Where to write the copy.
 */
export function checkPprofCopy(binary, original, copy) {
  output(binary, [original, "--to", "pprof", "--output", copy]);
  assert.deepEqual(contents(copy), contents(original));
  const difference = pprof("-top", `-diff_base=${original}`, copy);
  assert.match(difference, /accounting for 0, 0% of/);
}

/** @param {...string} args */
function pprof(...args) {
  const env = { ...process.env, CGO_ENABLED: "0" };
  return output("go", ["tool", "pprof", "-symbolize=none", ...args], { env, maxBuffer: 1 << 28 });
}

/**
 * What `-raw` prints, with ids replaced by what they stand for and equal samples summed.
 * @param {string} file
 */
function contents(file) {
  const [heading, samples, locations, mappings] = pprof("-raw", file).split(
    /^(?:Samples:|Locations|Mappings)\n/m,
  );
  const mappingOf = byId(mappings);
  const locationOf = byId(locations.replace(/M=(\d+)/g, (_, id) => mappingOf.get(id)));
  const [types, ...rows] = samples.split(/\n(?= *-?\d+[ :])/);
  const sums = new Map();
  for (const row of rows) {
    const [, values, ids, labels] = row.match(/^([^:]*):([ \d]*)(.*)$/s);
    const stack = (ids.match(/\d+/g) ?? []).map((id) => locationOf.get(id));
    const key = [...stack, labels.trim()].join("\n");
    const known = sums.get(key) ?? [];
    const sum = values.match(/-?\d+/g).map((value, at) => BigInt(value) + (known[at] ?? 0n));
    if (sum.some((value) => value !== 0n)) sums.set(key, sum);
  }
  const mapped = [...mappingOf.values()];
  // profconv always names the default type, which is otherwise the last.
  const plainTypes = types.replace(/\[dflt\]$/, "");
  return { heading, plainTypes, sums, program: mapped[0], mappings: new Set(mapped) };
}

/**
 * The entries of a section, each of which starts with its id and may have further lines.
 * @param {string} section
 */
function byId(section) {
  const [, ...parts] = section.split(/^ *(\d+): /m);
  const entries = new Map();
  for (let at = 0; at < parts.length; at += 2) entries.set(parts[at], parts[at + 1].trim());
  return entries;
}
