// The Firefox Profiler's own command line loads our output, and gives each function the self and
// the inclusive cost that `profconv top` does.

import { join } from "node:path";
import { NANOSECONDS, assertSameCosts, sumBy } from "./costs.mjs";
import { TOOLS, output } from "./tools.mjs";

function profiler(...args) {
  const program = join(TOOLS, "node_modules/.bin/profiler-cli");
  const env = { ...process.env, PROFILER_CLI_SESSION_DIR: join(TOOLS, "firefox-sessions") };
  return output(program, args, { env });
}

export function checkFirefox(subject) {
  profiler("load", subject.write("profile.firefox.json"));
  try {
    const { threads } = JSON.parse(profiler("thread", "list", "--json"));
    const all = ["thread", "functions", "--json", "--limit", "0", "--include-idle", "--thread"];
    const rows = threads.flatMap(
      ({ threadHandle }) => JSON.parse(profiler(...all, threadHandle)).functions,
    );
    const { metrics, functions } = subject.top();
    const [{ name, unit }] = metrics;
    // The Profiler has times in milliseconds, which are compared as microseconds.
    const [theirScale, ourScale] = unit in NANOSECONDS ? [1000, NANOSECONDS[unit] / 1000] : [1, 1];
    const theirs = (key) => sumBy(rows.map((row) => [row.functionHandle, row[key] * theirScale]));
    const ours = (key) => functions.map((entry) => (entry[key][name] ?? 0) * ourScale);
    assertSameCosts(theirs("selfSamples"), ours("self"));
    if (subject.hasStacks) assertSameCosts(theirs("totalSamples"), ours("inclusive"));
  } finally {
    profiler("stop");
  }
}
