// What the report is of, and every caveat that its figures come with.

import { counted, exact, growth, instant, percent, readable, signed } from "./amounts.js";
import { byId, element, fill, span } from "./dom.js";

/** @import { Data } from "./data.js" */
/** @import { Figures } from "./figures.js" */

/** @param {Data} data */
export function showCaveats(data) {
  const { graph, timeline, estimated } = data;
  const notes = [...data.notes];
  if (estimated) {
    notes.push(
      graph.calls.length > 0
        ? "The input is a call graph: the tables are exact, and the flame graph is estimated."
        : "The input is a flat table: the flame graph shows self cost only.",
    );
  }
  if (timeline?.isCoarse) {
    const { clock, tick } = timeline;
    const step = clock === "order" ? counted(tick, "sample") : instant(tick, tick);
    notes.push(`The timeline is coarsened to steps of ${step}. All figures are exact.`);
  }
  const list = byId("caveats");
  const verdict = data.comparison?.verdict;
  fill(list, verdict !== undefined && element("li", { id: "verdict" }, verdict));
  for (const message of data.warnings) {
    list.append(element("li", { className: "warning" }, message));
  }
  for (const note of notes) list.append(element("li", {}, note));
  fill(byId("title"), data.title);
}

/**
 * @param {Figures} figures
 * @param {bigint} unselectedTotal The sum of the metric's absolute values in the whole profile.
 */
export function showTotals(figures, unselectedTotal) {
  const { unit, totals, selection, metricName } = figures;
  const { formats, filters, recording, threads } = figures.report.data;
  const { duration } = recording;
  const values = totals.map((total) => total.value);
  const total = element(
    "strong",
    { id: "total", title: values.map((value) => exact(value, unit)).join(" → ") },
    values.map((value) => readable(value, unit)).join(" → "),
  );
  const isPart = !selection.isEverything && !figures.isDiff;
  fill(
    byId("facts"),
    element("li", {}, total, ` ${metricName}`),
    figures.isDiff && element("li", {}, totalChange(figures)),
    isPart && element("li", {}, `${percent(figures.whole, unselectedTotal)} of the profile`),
    duration !== null && element("li", {}, `duration ${readable(BigInt(duration), "nanoseconds")}`),
    threads.length > 1 && element("li", {}, counted(threads.length, "thread")),
    formats.length > 0 && element("li", {}, formats.join(", ")),
    ...filters.map((filter) => element("li", {}, filter)),
  );
}

/** @param {Figures} figures */
function totalChange({ totals, unit, report }) {
  const [before, after] = totals.map((total) => total.value);
  if (before === after) return "no change";
  const text = `${signed(after - before, unit)} (${growth(before, after)})`;
  if (report.knowsNoise) return text;
  return span(after > before ? "more" : "less", text);
}
