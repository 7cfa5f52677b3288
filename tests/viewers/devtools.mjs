// On a fresh recording of a page, our self times are those of DevTools' own bottom-up view.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { withPage } from "./browser.mjs";
import { TOOLS, output } from "./tools.mjs";

const ENGINE = join(TOOLS, "node_modules/@paulirish/trace_engine");
const CATEGORIES = [
  "-*",
  "blink.user_timing",
  "devtools.timeline",
  "disabled-by-default-devtools.timeline",
  "disabled-by-default-devtools.timeline.stack",
  "disabled-by-default-v8.compile",
  "disabled-by-default-v8.cpu_profiler",
  "v8",
  "v8.execute",
];
const COMPARED_ROWS = 10;
/** The most that a self time may differ by, as a share of the busy time. */
const TOLERANCE = 0.02;
/** DevTools' rows for time in which nothing more particular runs. V8 calls it `(program)`. */
const PROGRAM_ROWS = ["RunTask", "FunctionCall", "RunMicrotasks", "FireAnimationFrame"];

/** @typedef {Map<string, number>} SelfTimes Microseconds by function name. */

/** @param {string} path Where the trace goes. */
async function record(path) {
  mkdirSync(dirname(path), { recursive: true });
  await withPage(resolve("tests/viewers/busy-page.html"), async (page) => {
    const browser = page.context().browser();
    await browser.startTracing(page, { path, categories: CATEGORIES });
    await page.evaluate("work()");
    await browser.stopTracing();
  });
}

/**
 * @param {string} path
 * @returns {Promise<SelfTimes>} The bottom-up view of the page's main thread.
 */
async function selfTimesOfDevTools(path) {
  const load = (file) => import(pathToFileURL(join(ENGINE, file)).href);
  // This module also defines the parts of a browser that the engine needs.
  await load("analyze-trace.mjs");
  const Trace = await load("models/trace/trace.js");
  const model = Trace.TraceModel.Model.createWithAllHandlers();
  await model.parse(JSON.parse(readFileSync(path, "utf8")).traceEvents);
  const { data } = model.parsedTrace();
  const threads = Trace.Handlers.Threads.threadsInTrace(data);
  const main = threads.find(
    (thread) => thread.processIsOnMainFrame && thread.type === "MAIN_THREAD",
  );
  const { TraceFilter, TraceTree } = Trace.Extras;
  const view = new TraceTree.BottomUpRootNode(main.entries, {
    textFilter: new TraceFilter.ExclusiveNameFilter([]),
    filters: [new TraceFilter.VisibleEventsFilter(Trace.Styles.visibleTypes())],
    startTime: data.Meta.traceBounds.min,
    endTime: data.Meta.traceBounds.max,
  });
  const times = new Map();
  for (const { event, selfTime } of view.children().values()) {
    const name = event.callFrame ? event.callFrame.functionName || "(anonymous)" : event.name;
    addTo(times, PROGRAM_ROWS.includes(name) ? "(program)" : name, selfTime);
  }
  return times;
}

/**
 * @param {string} binary
 * @param {string} path
 * @returns {SelfTimes}
 */
function ownSelfTimes(binary, path) {
  const options = ["--json", "--limit", "0", "--main-thread", "--no-idle"];
  const times = new Map();
  for (const { name, self } of JSON.parse(output(binary, ["top", path, ...options])).functions) {
    addTo(times, name, self.time);
  }
  return times;
}

/**
 * @param {SelfTimes} times
 * @param {string} name
 * @param {number} time
 */
function addTo(times, name, time) {
  times.set(name, (times.get(name) ?? 0) + time);
}

/**
 * @param {string} binary
 * @param {string} path Where the recording goes.
 */
export async function checkDevTools(binary, path) {
  await record(path);
  const expected = await selfTimesOfDevTools(path);
  const actual = ownSelfTimes(binary, path);
  const total = [...expected.values()].reduce((sum, time) => sum + time);
  const heaviest = [...expected].sort((a, b) => b[1] - a[1]).slice(0, COMPARED_ROWS);
  const rows = heaviest.map(([name, time]) => ({ name, time, own: actual.get(name) ?? 0 }));
  const table = rows.map(({ name, time, own }) => `${name}: ${Math.round(time)} against ${own}`);
  const report = `DevTools against profconv, of ${Math.round(total)} µs:\n${table.join("\n")}`;
  assert(
    rows.some(({ name }) => name === "Layout"),
    report,
  );
  assert(
    rows.every(({ time, own }) => Math.abs(own - time) <= TOLERANCE * total),
    report,
  );
}
