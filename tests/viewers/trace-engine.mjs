// The engine of DevTools' Performance panel reads our traces and CPU profiles, and gives each
// function the self cost that `profconv top` does.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { NANOSECONDS, assertSameCosts, sumBy } from "./costs.mjs";
import { requireTool } from "./tools.mjs";

const MODELS = "@paulirish/trace_engine/models";

/** A count or a byte is written as one microsecond. */
function selfMicroseconds(subject) {
  const { metrics, functions } = subject.top();
  const [{ name, unit }] = metrics;
  return functions.map(({ self }) => ((self[name] ?? 0) * (NANOSECONDS[unit] ?? 1000)) / 1000);
}

const readJson = (file) => JSON.parse(readFileSync(file, "utf8"));

export async function checkTraceEngine(subject) {
  // The engine expects this class of a browser, but uses it only for layout shifts.
  globalThis.DOMRect ??= class {};
  const { TraceModel, Handlers } = await import(requireTool.resolve(`${MODELS}/trace/trace.js`));
  const { traceEvents } = readJson(subject.write("profile.trace.json"));
  const model = TraceModel.Model.createWithAllHandlers();
  await model.parse(traceEvents);
  const threads = Handlers.Threads.threadsInTrace(model.parsedTrace().data);
  const spans = threads.flatMap(({ entries, entryToNode }) =>
    entries.map((entry) => [entry.name, entryToNode.get(entry)?.selfTime]),
  );
  // A span that overlaps another without nesting gets no node.
  const nested = spans.filter(([, self]) => self !== undefined);
  assert.equal(nested.length, traceEvents.filter(({ ph }) => ph === "X").length);
  assertSameCosts(sumBy(nested), selfMicroseconds(subject));
}

export async function checkCpuProfileModel(subject) {
  const path = requireTool.resolve(`${MODELS}/cpu_profile/CPUProfileDataModel.js`);
  const { CPUProfileDataModel } = await import(path);
  const model = new CPUProfileDataModel(readJson(subject.write("profile.cpuprofile")));
  const costs = model.nodes().map((node) => [JSON.stringify(node.callFrame), node.self * 1000]);
  assertSameCosts(sumBy(costs), selfMicroseconds(subject));
}
