// LibreOffice and Python's `csv` take every name as text, and every figure as a number.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { output } from "./tools.mjs";

const NAMES = [
  "=cmd()",
  "=1+1",
  "-[NSView draw]",
  "+x",
  "@x",
  "1e5",
  "TRUE",
  'f(a, "b")',
  "größe 日本語",
];
const READ_WITH_PYTHON = `
import csv, json, sys
with open(sys.argv[1], newline="", encoding="utf-8") as file:
    print(json.dumps(list(csv.DictReader(file, strict=True))))`;

/**
 * Python reads the figures of `top --json` from the table.
 * @param {import("./profconv.mjs").Subject} subject
 */
export function checkCsvFigures(subject) {
  const rows = readWithPython(subject.write("functions.csv"));
  const { metrics, functions } = subject.top();
  assert.equal(rows.length, functions.length);
  for (const { name, unit } of metrics) {
    const written = rows.map((row) => row[`self ${name} (${unit})`]);
    const reported = functions.map((entry) => String(entry.self[name] ?? ""));
    assert.deepEqual(written, reported);
  }
}

/**
 * Compares two profiles in which each awkward name has fallen by a different amount.
 * @param {string} binary
 * @param {string} folder Where to put the files.
 */
export function checkCsvCells(binary, folder) {
  mkdirSync(folder, { recursive: true });
  const [old, current, table] = ["old.folded", "new.folded", "diff.csv"].map((name) =>
    join(folder, name),
  );
  writeFileSync(old, NAMES.map((name, at) => `m;${name} ${100 - at}\n`).join(""));
  writeFileSync(current, NAMES.map((name) => `m;${name} 1\n`).join(""));
  writeFileSync(table, output(binary, ["diff", old, current, "--csv"]));

  const rows = readWithPython(table);
  const sheet = readWithLibreOffice(table, folder).slice(1);
  NAMES.forEach((name, at) => {
    const change = String(at - 99);
    assert.equal(rows[at].function.replace(/^'/, ""), name);
    assert.equal(rows[at]["change in self samples (count)"], change);
    assert.deepEqual(sheet[at][0], { type: "string", text: rows[at].function });
    assert.deepEqual(sheet[at].at(-1), { type: "float", text: change });
  });
}

/** @returns {Record<string, string>[]} */
function readWithPython(path) {
  return JSON.parse(output("python3", ["-c", READ_WITH_PYTHON, path]));
}

/**
 * The cells that are not empty, row by row. None may be a formula.
 * @returns {{type: string, text: string}[][]}
 */
function readWithLibreOffice(path, folder) {
  const settings = `-env:UserInstallation=${pathToFileURL(join(folder, "settings"))}`;
  const conversion = ["--infilter=CSV:44,34,76", "--convert-to", "fods", "--outdir", folder];
  // It complains on stderr of a missing Java, which it does not need here.
  const quietly = ["-c", '"$@" 2>/dev/null', "sh", "soffice", settings, "--headless"];
  output("sh", [...quietly, ...conversion, path]);
  const xml = readFileSync(path.replace(/csv$/, "fods"), "utf8");
  assert(!xml.includes("table:formula"), "a cell is a formula");
  const cell = /office:value-type="(\w+)"[^>]*>\s*<text:p>(.*?)<\/text:p>/g;
  const unescaped = (text) => text.replaceAll("&apos;", "'").replaceAll("&quot;", '"');
  const cellsOf = (row) =>
    [...row.matchAll(cell)].map(([, type, text]) => ({ type, text: unescaped(text) }));
  return xml.split("<table:table-row").slice(1).map(cellsOf);
}
