// The Firefox Profiler's own command line loads our output, and gives each function the self and
// the inclusive cost that `profconv top` does.

import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { NANOSECONDS, assertSameCosts, sumBy } from "./costs.mjs";
import { TOOLS, output } from "./tools.mjs";

function profiler(...args) {
  const program = join(TOOLS, "node_modules/.bin/profiler-cli");
  const env = {
    ...process.env,
    PROFILER_CLI_SESSION_DIR: join(TOOLS, "firefox-sessions"),
    PROFILER_CLI_NO_SYMBOLICATE: "1",
  };
  return output(program, [...args, "--session", `check-${process.pid}`], { env });
}

/** Loads a file and lists its threads. On a busy machine the daemon starts after `load` gives up. */
async function load(file) {
  try {
    profiler("load", file);
  } catch (error) {
    if (!error.message.includes("did not become ready")) throw error;
  }
  for (let tries = 1; ; tries++) {
    try {
      return JSON.parse(profiler("thread", "list", "--json")).threads;
    } catch (error) {
      if (tries === 20) throw error;
      await setTimeout(500);
    }
  }
}

export async function checkFirefox(subject) {
  const threads = await load(subject.write("profile.firefox.json"));
  try {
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
