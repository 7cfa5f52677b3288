// callgrind_annotate gives the figures of `profconv top`, for every function and metric.

import assert from "node:assert/strict";
import { dirname } from "node:path";
import { output } from "./tools.mjs";

const ADDED = /^\?\?\?:\((root|unknown caller|cycle-closing calls)\)/;
/** Ends the name of the stand-in for a function's recursive calls, which is listed without an object. */
const LEVEL = /'\d+$/;

export function checkCallgrindAnnotate(subject) {
  const file = subject.write("callgrind.out.annotate");
  const { metrics, functions } = subject.top();
  const labels = functions.map((entry) => labelOf(entry, functions));
  for (const kind of ["self", "inclusive"]) {
    const { totals, rows } = annotate(file, kind, metrics.length);
    metrics.forEach(({ name, total }, at) => same(totals[at], total, `total ${name}`));
    for (const [index, entry] of functions.entries()) {
      const label = labels[index];
      assert(rows.has(label), `no row for ${label}`);
      metrics.forEach(({ name }, at) => {
        if (name in entry[kind]) {
          same(rows.get(label)[at], entry[kind][name], `${kind} ${name} of ${label}`);
        }
      });
      rows.delete(label);
    }
    for (const [label, costs] of rows) {
      const own = label.replace(LEVEL, "");
      const isStandIn = labels.some((other) => other === own || other.startsWith(`${own} [`));
      assert(isStandIn || ADDED.test(label), `${label} is not in the profile`);
      assert(costs[0] <= totals[0], `${label} costs more than the whole profile`);
      assert(kind !== "self" || costs[0] === 0, `${label} has a cost of its own`);
    }
  }
}

function same(shown, expected, what) {
  assert(shown === expected, `${what} is ${shown}, not ${expected}`);
}

function annotate(file, kind, columns) {
  const inclusive = `--inclusive=${kind === "inclusive" ? "yes" : "no"}`;
  const args = [inclusive, "--threshold=100", "--auto=no", "--show-percs=no", file];
  // It shortens the paths under its working directory, so it runs where there are no sources.
  const text = output("callgrind_annotate", args, { cwd: dirname(file) });
  const row = new RegExp(`^((?: *(?:[\\d,]+|\\.) ){${columns}}) *(.+)$`, "gm");
  const number = (cell) => Number(cell.replace(/[,.]/g, ""));
  const rows = new Map();
  for (const [, cells, label] of text.matchAll(row)) {
    assert(!rows.has(label), `two rows for ${label}`);
    rows.set(label, cells.trim().split(/ +/).map(number));
  }
  const totals = rows.get("PROGRAM TOTALS");
  assert(rows.delete("PROGRAM TOTALS"), `no totals in\n${text}`);
  return { totals, rows };
}

/** `file:name [position] [object]`, by the rules in formats/callgrind.md. */
function labelOf(entry, functions) {
  const { name, file = "", line, column, module } = entry;
  let label = `${file || "???"}:${oneLine(name)}`;
  const namesakes = functions.filter((other) => other.name === name);
  if (namesakes.length > 1) {
    const path = tellingEnd(
      file,
      namesakes.map((other) => other.file ?? ""),
    );
    label += ` [${[path, ...[line, column].filter(Boolean)].join(":")}]`;
  }
  if (functions.some((other) => other.module)) label += ` [${module ?? "???"}]`;
  return label;
}

function oneLine(name) {
  const printable = name.replace(/[\t\n\r]/g, " ").replace(/[\p{Cc}\u202e\uffff]/gu, "\ufffd");
  return printable.trim() || "???";
}

/** As much of the end of a path as it takes to tell all these apart. */
function tellingEnd(path, paths) {
  const end = (whole, parts) => whole.split("/").slice(-parts).join("/");
  let parts = 1;
  while (new Set(paths.map((other) => end(other, parts))).size < new Set(paths).size) parts++;
  return end(path, parts);
}
