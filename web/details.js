// The selected function: its whole name, its costs, its hot lines, and its callers and callees.

import { exact, grouped, percent, readable } from "./amounts.js";
import { bySize, changeCell, countCell, shareCell, textCell } from "./cells.js";
import { callCosts, lineCosts } from "./costs.js";
import { byId, element, fill, span } from "./dom.js";
import { baseName } from "./report.js";

/** @import { Cost, LineCost } from "./costs.js" */
/** @import { Figures } from "./figures.js" */
/** @import { ViewHistory } from "./view.js" */

/** A list shows this many rows until it is asked for all. */
const FIRST_ROWS = 6;
/** Source is shown for this many lines on each side of a hot one. */
const CONTEXT_LINES = 2;
const RECURSION = "The callee was running already, so an earlier call has this cost";

/**
 * @param {ViewHistory} views
 * @param {Figures} figures
 * @param {number | undefined} fn
 */
export function showDetails(views, figures, fn) {
  const panel = byId("details");
  const hadFocus = panel.contains(document.activeElement);
  if (fn === undefined) {
    return fill(panel, element("p", { className: "empty" }, "There is no function to show."));
  }
  const { report } = figures;
  const places = [report.position(fn), report.module(fn)].filter(Boolean);
  const ran = figures.sides.some((_, side) => figures.ranOn(fn, side));
  fill(
    panel,
    element("h2", {}, report.name(fn)),
    element("p", { className: "muted" }, places.join(" · ")),
    ...(ran
      ? [costSummary(figures, fn), lineList(figures, fn), ...callLists(views, figures, fn)]
      : [element("p", { className: "empty" }, "This function has no cost in the selection.")]),
  );
  panel.scrollTop = 0;
  if (hadFocus) panel.focus();
}

/**
 * The function's costs with every digit.
 * @param {Figures} figures
 * @param {number} fn
 */
function costSummary(figures, fn) {
  const { unit, whole, calls, isDiff, countsCalls } = figures;
  /** @param {string} text */
  const digits = (text) => (unit === "count" ? undefined : text);
  /** @type {(title: string, kind: "own" | "inclusive") => HTMLElement | undefined} */
  const costFact = (title, kind) => {
    if (isDiff) {
      const sides = figures.change(fn, kind);
      const amounts = sides?.map((cost) => readable(cost, unit)).join(" → ") ?? "";
      return (
        sides && fact(title, amounts, digits(`${grouped(sides[0])} → ${exact(sides[1], unit)}`))
      );
    }
    const cost = figures.costs[0][kind][fn];
    if (cost === undefined) return undefined;
    return fact(
      `${title} · ${percent(cost, whole)}`,
      readable(cost, unit),
      digits(exact(cost, unit)),
    );
  };
  return element(
    "dl",
    {},
    costFact(countsCalls ? "Calls" : "Self", "own"),
    costFact("Inclusive", "inclusive"),
    calls?.[fn] !== undefined && fact("Calls", grouped(calls[fn])),
  );
}

/**
 * @param {string} title
 * @param {string} value
 * @param {string} [digits] The value without rounding.
 */
function fact(title, value, digits) {
  const exactly = digits !== undefined && element("dd", { className: "muted" }, digits);
  return element("div", {}, element("dt", {}, title), element("dd", {}, value), exactly);
}

/**
 * @param {ViewHistory} views
 * @param {Figures} figures
 * @param {number} fn
 */
function callLists(views, figures, fn) {
  const { report, selection } = figures;
  if (report.measured.size === 1 && report.data.graph.calls.length === 0) {
    return [element("p", { className: "muted" }, "A flat table does not say who calls whom.")];
  }
  const sides = figures.sides.map((metric) => callCosts(selection, metric, fn));
  const counts = figures.calls && callCosts(selection, report.callsMetric, fn);
  /** @type {(title: string, end: "callers" | "callees") => HTMLElement} */
  const list = (title, end) => {
    const maps = [...sides, ...(counts ? [counts] : [])].map((costs) => costs[end]);
    const others = [...new Set(maps.flatMap((costs) => [...costs.keys()]))];
    /** @type {(other: number, side: number) => Cost} */
    const costOf = (other, side) => maps[side].get(other)?.cost;
    /** @type {(other: number) => [bigint, bigint]} */
    const oldAndNew = (other) => [costOf(other, 0) ?? 0n, costOf(other, 1) ?? 0n];
    /** @param {number} other */
    const size = (other) =>
      figures.isDiff ? oldAndNew(other)[1] - oldAndNew(other)[0] : costOf(other, 0);
    /** @param {number} other */
    const costCell = (other) => {
      const isRecursive = maps.some((costs) => costs.get(other)?.isRecursive);
      if (isRecursive && !sides.some((_, side) => costOf(other, side))) {
        return element("td", { className: "number muted", title: RECURSION }, "recursive");
      }
      if (!figures.isDiff) return shareCell(figures, size(other));
      return changeCell(figures, oldAndNew(other), end === "callers" ? fn : other);
    };
    others.sort((a, b) => bySize(size(a), size(b)) || a - b);
    return section(end, title, others, (other) =>
      element(
        "tr",
        { onclick: () => views.go({ fn: `${other}` }) },
        costCell(other),
        counts && countCell(counts[end].get(other)?.cost),
        element(
          "td",
          { className: "text name", title: report.name(other) },
          element("button", {}, report.shortName(other)),
          span("muted", report.shortPosition(other)),
        ),
      ),
    );
  };
  return [list("Callers", "callers"), list("Callees", "callees")];
}

/**
 * The hot lines: in order within their source if that is embedded, and otherwise by cost.
 * @param {Figures} figures
 * @param {number} fn
 */
function lineList(figures, fn) {
  if (figures.isDiff || figures.countsCalls) return undefined;
  const { report, selection, metric } = figures;
  const costs = lineCosts(selection, metric, fn);
  if (costs.every((cost) => cost.line === 0)) return undefined;
  const hasSource = costs.some((cost) => report.sourceLine(fn, cost) !== undefined);
  const lines = hasSource
    ? withContext(figures, fn, costs)
    : costs.sort((a, b) => bySize(a.own, b.own) || bySize(a.inclusive, b.inclusive));
  const hasInclusive = costs.some((cost) => cost.inclusive !== undefined);
  const ownFile = report.data.functions.file[fn];
  /** @param {LineCost} cost */
  const row = ({ file, line, own, inclusive }) => {
    const path = report.data.paths[file];
    const isPlain = hasSource && file === ownFile;
    const place = isPlain ? `${line}` : path ? `${baseName(path)}:${line}` : `line ${line}`;
    const placeCell = line ? textCell(place, `${path}:${line}`) : textCell("(no line)", path);
    if (hasSource) placeCell.className = "number muted";
    return element(
      "tr",
      {},
      shareCell(figures, own || undefined),
      hasInclusive && shareCell(figures, inclusive),
      placeCell,
      hasSource && element("td", { className: "source" }, report.sourceLine(fn, { file, line })),
    );
  };
  const list = section("lines", "Hot lines", lines, row, hasSource ? Infinity : FIRST_ROWS);
  const headings = (hasInclusive ? ["Self", "Inclusive"] : ["Self"]).map((title) =>
    element("th", { className: "number" }, title),
  );
  list
    .querySelector("table")
    ?.createTHead()
    .insertRow()
    .append(...headings);
  return list;
}

/**
 * The lines that have a cost and the source lines around them, in the order of their files.
 * @param {Figures} figures
 * @param {number} fn
 * @param {LineCost[]} costs
 */
function withContext({ report }, fn, costs) {
  const lines = new Map(costs.map((cost) => [`${cost.file} ${cost.line}`, cost]));
  for (const { file, line: hot } of costs.filter((cost) => cost.line > 0)) {
    for (let line = hot - CONTEXT_LINES; line <= hot + CONTEXT_LINES; line++) {
      if (lines.has(`${file} ${line}`) || report.sourceLine(fn, { file, line }) === undefined)
        continue;
      lines.set(`${file} ${line}`, { file, line, own: 0n, inclusive: undefined });
    }
  }
  return [...lines.values()].sort((a, b) => a.file - b.file || a.line - b.line);
}

/**
 * A titled table, with a button for the rows beyond the first.
 * @template Item
 * @param {string} id
 * @param {string} title
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} rowOf
 * @param {number} firstRows
 */
function section(id, title, items, rowOf, firstRows = FIRST_ROWS) {
  const table = element("table", {}, ...items.slice(0, firstRows).map(rowOf));
  const more = element("button", { className: "link" }, `Show all ${grouped(items.length)}`);
  more.onclick = () => {
    for (const item of items.slice(firstRows)) table.append(rowOf(item));
    more.remove();
  };
  return element(
    "section",
    { id },
    element("h3", {}, title, items.length === 0 && span("none", "none")),
    table,
    items.length > firstRows && more,
  );
}
