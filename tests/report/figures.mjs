// The page's figures equal those of `profconv top` and `profconv diff`, for each metric and choice.

import assert from "node:assert/strict";
import { figureIn } from "./tab.mjs";

const PERF = "golden/perf/threads.txt";
const LABELLED = "golden/html/version-1.html";
/** Call graphs with cycles, whose recursive calls are marked in one and not in the other. */
const GRAPHS = ["golden/callgrind/valgrind.out", "golden/pstats/python3-cprofile.pstats"];
/** Samples, lines, call counts, several events, a call graph and a flat table. */
const INPUTS = [
  PERF,
  LABELLED,
  "examples/orders.cpuprofile",
  "golden/hotshot/lines.prof",
  "golden/jfr/shop.jfr.gz",
  "golden/perf-data/two-events.data",
  ...GRAPHS,
  "golden/dtrace-report/shell-calltime.txt",
];

/** Rows as sorted text, so that ties may be in any order. */
function unordered(rows) {
  return rows.map((row) => row.join(" | ")).sort();
}

/** The table and the total are what `top` gives with these arguments. */
async function assertTable(tab, profconv, ...args) {
  const top = profconv.json("top", ...args);
  const metric = top.default_metric;
  const callsOf = (row) => (metric === "calls" ? undefined : row.self.calls);
  const expected = top.functions
    .filter((row) => row.self[metric] || row.inclusive[metric] || callsOf(row))
    .map((row) => [row.name, row.self[metric], row.inclusive[metric], callsOf(row)]);
  const shown = (await tab.functions())
    .map((row) => [row.name.whole, ...[row.self, row.inclusive, row.calls].map(figureIn)])
    .filter(([, ...figures]) => figures.some(Boolean));
  assert(expected.length > 0, `${args} selects nothing`);
  assert.deepEqual(unordered(shown), unordered(expected), args.join(" "));
  const total = figureIn({ whole: await tab.page.$eval("#total", (total) => total.title) });
  assert.equal(total, top.metrics.find(({ name }) => name === metric).total);
}

/** The option that selects a range of the page, whose times are in nanoseconds. */
function windowOf([from, to]) {
  return ["--window", (from / 1e9).toFixed(9), (to / 1e9).toFixed(9)];
}

async function hueAt(tab, row, across) {
  const [red, , blue] = await tab.colourAt(row, across);
  return red > blue + 40 ? "red" : blue > red + 40 ? "blue" : "grey";
}

export const FIGURE_CHECKS = {
  async "every metric has the figures of top"(tab, profconv) {
    for (const input of INPUTS) {
      await tab.open(profconv.report(input));
      const { metrics } = profconv.json("top", input);
      for (const { name } of metrics.filter(({ total }) => total !== 0n)) {
        if (metrics.length > 1) await tab.page.select("#metric", name);
        await assertTable(tab, profconv, input, "--metric", name);
      }
    }
  },

  async "amounts and shares are rounded as top rounds them"(tab, profconv) {
    const ties = profconv.save("ties.folded", "main;a 97\nmain;b 99\nmain;c 604\n");
    for (const input of [ties, "examples/orders.cpuprofile"]) {
      await tab.open(profconv.report(input));
      const printed = profconv.text("top", input, "--limit", "0").replace(/ +/g, " ");
      for (const { self, inclusive } of await tab.functions()) {
        const figures = ` ${self.shown} ${inclusive.shown} `;
        assert(printed.includes(figures), `top prints no row with${figures}`);
      }
    }
  },

  async "figures above 2^53 are exact"(tab, profconv) {
    const text = "main;a 9007199254740993\nmain;a;b 4611686018427387905\nmain 3\n";
    const input = profconv.save("huge.folded", text);
    await tab.open(profconv.report(input));
    await assertTable(tab, profconv, input);
    assert((await tab.pointAt(2, 0.5)).includes("4,620,693,217,682,128,898"));
  },

  async "choosing threads is --thread"(tab, profconv) {
    await tab.open(profconv.report(PERF));
    await tab.page.click(".chooser summary");
    await (await tab.page.waitForSelector('.menu label[title="till"]')).click();
    await assertTable(tab, profconv, PERF, "--thread", "io worker");
    await tab.press("Escape");
    await tab.page.click("#lanes button");
    await assertTable(tab, profconv, PERF, "--main-thread");
  },

  async "choosing a label's value is --label"(tab, profconv) {
    await tab.open(profconv.report(LABELLED));
    await tab.page.click(".chooser:last-child summary");
    await (await tab.page.waitForSelector('.menu button[aria-label="Only /cart"]')).click();
    await assertTable(tab, profconv, LABELLED, "--label", "route=^/cart$");
  },

  async "dragging over the timeline is --window"(tab, profconv) {
    for (const input of [PERF, "examples/orders.cpuprofile", "examples/shop.prof"]) {
      await tab.open(profconv.report(input));
      await assertTable(tab, profconv, input, ...windowOf(await tab.dragRange(0.1, 0.62)));
      await tab.page.click("#clear-range");
      await assertTable(tab, profconv, input);
    }
  },

  async "a coarse timeline says so, and its ranges are exact"(tab, profconv) {
    const sample = (at) =>
      `app 7 ${(1 + at * 0.000137).toFixed(6)}: ${900 + (at % 7)} cycles:\n` +
      `\t1 f${at % 5} (/app)\n\t2 g${Math.floor(at / 9000)} (/app)\n\n`;
    const text = Array.from({ length: 151_000 }, (_, at) => sample(at)).join("");
    const input = profconv.save("long.txt", text);
    await tab.open(profconv.report(input));
    assert.match(await tab.text("#caveats"), /coarsened to steps of \d+ ms/);
    await assertTable(tab, profconv, input);
    await assertTable(tab, profconv, input, ...windowOf(await tab.dragRange(0.31, 0.77)));
  },

  async "callers and callees are those of top --function"(tab, profconv) {
    const recursive = profconv.save("recursive.folded", "m;a;b;a;b 5\nm;a;a;c 3\nm;b;a 2\n");
    for (const input of [recursive, "golden/hotshot/lines.prof", ...GRAPHS]) {
      await tab.open(profconv.report(input));
      for (const match of profconv.json("top", input, "--function", ".").matches) {
        await tab.select(match.name);
        for (const end of ["callers", "callees"]) {
          const shown = (await tab.rows(`#${end}`)).map(([cost, ...rest]) => {
            const name = rest.pop().whole;
            const weight = cost.shown === "recursive" ? cost.shown : (figureIn(cost) ?? 0n);
            return [name, weight, figureIn(rest[0]) ?? 0n];
          });
          const weightOf = (row) => row.weight || (row.recursive ? "recursive" : 0n);
          const expected = match[end].map((row) => [row.name, weightOf(row), row.calls ?? 0n]);
          assert.deepEqual(unordered(shown), unordered(expected), `${end} of ${match.name}`);
        }
      }
    }
  },

  async "hot lines are those of list"(tab, profconv) {
    const sampled = ["golden/hotshot/lines.prof", "golden/pprof/go-cpu.pb"];
    for (const input of [...sampled, "golden/callgrind/valgrind.out"]) {
      await tab.open(profconv.report(input));
      const { default_metric: metric, functions } = profconv.json("list", input, ".");
      const hasLines = (fn) => fn.inclusive[metric] && fn.lines.some((it) => it.line);
      assert(functions.some(hasLines));
      for (const { name, lines } of functions.filter(hasLines)) {
        await tab.select(name);
        const expected = lines
          .map((it) => [`${it.file}:${it.line}`, it.self[metric] ?? 0n, it.inclusive[metric] ?? 0n])
          .filter(([, own, inclusive], at) => lines[at].line && (own || inclusive));
        const shown = (await tab.rows("#lines"))
          .filter((cells) => cells.at(-1).shown !== "(no line)")
          .map((cells) => {
            const place = cells.pop().whole;
            return [place, figureIn(cells[0]) ?? 0n, figureIn(cells[1]) ?? 0n];
          });
        assert.deepEqual(unordered(shown), unordered(expected), `${name} in ${input}`);
      }
    }
  },

  async "a gate's diff has its verdict, and colours only what is beyond noise"(tab, profconv) {
    for (const [run, noise] of [-40, 0, 40].entries()) {
      profconv.save(`old/${run}.folded`, `main;parse ${200 + run}\nmain;draw ${300 + noise}\n`);
      profconv.save(`new/${run}.folded`, `main;parse ${210 + run}\nmain;draw ${330 + noise}\n`);
    }
    const sides = ["old", "new"].map((side) => profconv.path(side));
    await tab.open(profconv.report("diff", ...sides, "--fail-on-regression", "20"));
    assert.match(await tab.text("#verdict"), /^Passed: /);
    assert.deepEqual([await hueAt(tab, 2, 0.3), await hueAt(tab, 2, 0.8)], ["grey", "red"]);
    assert.match((await tab.pointAt(2, 0.3)).at(-1), /within noise/);
    assert.equal((await tab.functions())[0].name.whole, "parse");
  },

  async "a diff has the changes of diff, and shows what was added and removed"(tab, profconv) {
    const before = profconv.save("old.folded", "main;gone 30\nmain;slower 10\nmain;same 5\n");
    const after = profconv.save("new.folded", "main;fresh 25\nmain;slower 40\nmain;same 5\n");
    const graphs = ["python2-profile", "python3-cprofile"].map(
      (name) => `golden/pstats/${name}.pstats`,
    );
    for (const sides of [graphs, [before, after]]) {
      await tab.open(profconv.report("diff", ...sides));
      const expected = profconv
        .json("diff", ...sides)
        .functions.map((row) => [row.name, row.self.old, row.self.new, row.inclusive?.change]);
      const shown = (await tab.functions())
        .map((row) => [
          row.name.whole,
          figureIn(row.old),
          figureIn(row.new),
          figureIn(row.inclusive),
        ])
        .filter(([, old, now, inclusive]) => old !== now || inclusive);
      assert.deepEqual(unordered(shown), unordered(expected));
    }
    assert.match(await tab.text("#function-rows"), /-30removed.*gone/);
    assert.match(await tab.text("#function-rows"), /\+25added.*fresh/);
    // Widths are old plus new: 50, 30, 25 and 10 of 115.
    for (const [across, name, hue] of [
      [0.2, "slower", "red"],
      [0.55, "gone", "blue"],
      [0.8, "fresh", "red"],
      [0.96, "same", "grey"],
    ]) {
      assert.equal((await tab.pointAt(2, across))[0], name);
      assert.equal(await hueAt(tab, 2, across), hue, name);
    }
  },
};
