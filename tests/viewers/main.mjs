// Runs the checks whose names hold a text, on every core. `run` starts it in the project's root.

import { once } from "node:events";
import { mkdirSync, rmSync, writeSync } from "node:fs";
import { availableParallelism } from "node:os";
import { Worker, isMainThread, workerData } from "node:worker_threads";
import { closeBrowser } from "./browser.mjs";
import { OUTPUTS, groupsOfChecks } from "./checks.mjs";

/** The places of the counters that the threads share. */
const [GROUPS_TAKEN, PASSED, FAILED] = [0, 1, 2];
/** Each thread may start a browser. */
const MOST_THREADS = 4;

async function startThreads(binary, filter = "") {
  rmSync(OUTPUTS, { recursive: true, force: true });
  mkdirSync(OUTPUTS);
  const counters = new Int32Array(new SharedArrayBuffer(3 * Int32Array.BYTES_PER_ELEMENT));
  const start = () =>
    new Worker(new URL(import.meta.url), { workerData: { binary, filter, counters } });
  const threads = Array.from({ length: Math.min(availableParallelism(), MOST_THREADS) }, start);
  await Promise.all(threads.map((thread) => once(thread, "exit")));
  console.log(`viewers: ${counters[PASSED]} passed, ${counters[FAILED]} failed`);
  process.exitCode = counters[PASSED] > 0 && counters[FAILED] === 0 ? 0 : 1;
}

async function takeGroups({ binary, filter, counters }) {
  const groups = groupsOfChecks(binary);
  for (let group; (group = groups[Atomics.add(counters, GROUPS_TAKEN, 1)]);) {
    for (const check of group.filter(({ name }) => name.includes(filter))) {
      Atomics.add(counters, (await passes(check)) ? PASSED : FAILED, 1);
    }
  }
  await closeBrowser();
}

/** @param {import("./checks.mjs").Check} check */
async function passes({ name, run }) {
  // A thread's console holds its output back while the thread waits for a program.
  const print = (text) => writeSync(1, `${text}\n`);
  const start = performance.now();
  try {
    await run();
    print(`ok     ${name} (${((performance.now() - start) / 1000).toFixed(1)} s)`);
    return true;
  } catch (error) {
    print(`FAILED ${name}\n${error.message.trim().replace(/^/gm, "       ")}`);
    return false;
  }
}

await (isMainThread ? startThreads(...process.argv.slice(2)) : takeGroups(workerData));
