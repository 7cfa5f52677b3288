// What people do with a report: zooming, searching, going back, and reading it on a small screen.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

/** Top down: main 100, with parse 60 (read 45) and draw 40 (read 10). */
const SMALL = "main;parse;read 45\nmain;parse 15\nmain;draw;read 10\nmain;draw 30\n";

function smallReport(profconv) {
  return profconv.report(profconv.save("small.folded", SMALL));
}

async function names(tab) {
  return (await tab.functions()).map((row) => row.name.shown);
}

export const USE_CHECKS = {
  async "a click zooms, and a reload, Back and Reset zoom all work"(tab, profconv) {
    await tab.open(smallReport(profconv));
    const draw = ["draw", "Inclusive", "40", "40.00%", "Self", "30", "30.00%", "Own code"];
    assert.deepEqual(await tab.pointAt(2, 0.8), draw);
    await tab.clickAt(2, 0.8);
    assert.deepEqual(await tab.pointAt(2, 0.1), draw);
    assert.equal(await tab.text("#details h2"), "draw");
    await tab.page.reload();
    await tab.ready();
    assert.deepEqual(await tab.pointAt(2, 0.2), draw);
    await tab.page.click("#reset-zoom");
    assert.equal((await tab.pointAt(2, 0.1))[0], "parse");
    await tab.page.evaluate(() => history.back());
    await tab.page.waitForSelector("#reset-zoom:not([hidden])");
    assert.deepEqual(await tab.pointAt(2, 0.2), draw);
  },

  async "the bottom-up view ranks functions by self cost"(tab, profconv) {
    await tab.open(smallReport(profconv));
    await tab.page.click("#bottom-up");
    assert.deepEqual((await tab.pointAt(1, 0.1)).slice(0, 3), ["read", "Self", "55"]);
    assert.deepEqual((await tab.pointAt(2, 0.5)).slice(0, 3), [
      "draw",
      "Through this caller",
      "10",
    ]);
  },

  async "a search marks its matches, gives their share, and says when it has none"(tab, profconv) {
    await tab.open(smallReport(profconv));
    const unmarked = await tab.colourAt(3, 0.2);
    await tab.search("REA");
    assert.equal(await tab.text("#search-result"), "1 function: 55 samples (55.00%)");
    assert.notDeepEqual(await tab.colourAt(3, 0.2), unmarked);
    assert.deepEqual(await names(tab), ["read"]);
    await tab.search("^(read|draw)$");
    assert.equal(await tab.text("#search-result"), "No match");
    assert.equal(await tab.text("#functions-empty"), "No function matches the search.");
    await tab.page.click("#regex");
    assert.equal(await tab.text("#search-result"), "2 functions: 85 samples (85.00%)");
    await tab.search("(");
    assert.equal(await tab.text("#search-result"), "Not a valid regular expression");
  },

  async "the table sorts by any column, in both orders"(tab, profconv) {
    await tab.open(smallReport(profconv));
    assert.deepEqual(await names(tab), ["read", "draw", "parse", "main"]);
    await tab.page.click("th.inclusive button");
    assert.deepEqual(await names(tab), ["main", "parse", "read", "draw"]);
    await tab.page.click("th.name button");
    await tab.page.click("th.name button");
    assert.deepEqual(await names(tab), ["read", "parse", "main", "draw"]);
  },

  async "the keyboard alone is enough"(tab, profconv) {
    await tab.open(smallReport(profconv));
    await tab.page.keyboard.type("?");
    assert(await tab.isShown("#help"));
    await tab.press("Escape", "g", "ArrowDown", "ArrowDown", "ArrowRight");
    assert.equal((await tab.tooltip())[0], "draw");
    await tab.press("Enter");
    assert(await tab.isShown("#reset-zoom"));
    await tab.press("Backspace", "Backspace", "f", "ArrowDown");
    assert(!(await tab.isShown("#reset-zoom")));
    assert.equal(await tab.text("#details h2"), "parse");
    await tab.press("t", "i", "/", "m", "a");
    assert.deepEqual(await tab.view(), { inverted: "1", fn: "2", search: "ma", theme: "dark" });
    assert.equal(
      await tab.page.$eval("html", (root) => getComputedStyle(root).colorScheme),
      "dark",
    );
  },

  async "the hot path is in sight under a deep stack"(tab, profconv) {
    const trunk = Array.from({ length: 5000 }, (_, at) => `layer${at}`).join(";");
    const input = profconv.save("deep.folded", `${trunk};hot 90\n${trunk};warm 10\n`);
    await tab.open(profconv.report(input));
    assert.equal((await tab.pointAt(0, 0.5))[0], "All");
    assert.equal((await tab.pointAt(3, 0.5))[0], "hot");
    await tab.clickAt(1, 0.5);
    assert.equal((await tab.pointAt(3, 0.5))[0], "layer2");
  },

  async "the flame graph can have the whole window"(tab, profconv) {
    const stack = Array.from({ length: 100 }, (_, at) => `f${at}`).join(";");
    await tab.open(profconv.report(profconv.save("tall.folded", `${stack} 1\n`)));
    const { height } = await tab.boundsOf("#flame");
    await tab.page.click("#expand");
    assert((await tab.boundsOf("#flame")).height > height + 200);
    await tab.press("e");
    assert(await tab.isShown("#functions"));
  },

  async "hot lines come with their source, if that was asked for"(tab, profconv) {
    const input = "examples/orders.cpuprofile";
    const line = readFileSync("examples/orders.js", "utf8").split("\n")[15];
    await tab.open(profconv.report(input, "--source", "examples"));
    await tab.select("discount");
    const row = (await tab.rows("#lines")).find((cells) => cells.at(-2).shown === "16");
    assert.equal(row.at(-1).shown, line);
    await tab.open(profconv.report(input));
    assert(!(await tab.text("#details")).includes(line.trim()));
  },

  async "a Java method has the source of its class"(tab, profconv) {
    const text = Array.from({ length: 60 }, (_, at) => `statement ${at + 1}\n`).join("");
    profconv.save("java/Shop.java", text);
    await tab.open(profconv.report("golden/jfr/shop.jfr.gz", "--source", profconv.path("java")));
    await tab.select("Shop.crunch");
    assert.match(await tab.text("#lines"), /statement 17/);
    assert.equal(await tab.text("#caveats"), "");
  },

  async "an empty selection says so"(tab, profconv) {
    await tab.open(profconv.report("golden/perf/threads.txt"), { fragment: "#threads=none" });
    assert(await tab.isShown("#flame-empty"));
    assert.equal(await tab.text("#functions-empty"), "The selection holds no samples.");
    await tab.page.click("#select-all");
    assert(!(await tab.isShown("#flame-empty")));
  },

  async "a fragment that makes no sense shows the whole profile"(tab, profconv) {
    const fragment = "#zoom=99999-7&fn=1e9&metric=x&sort=y&range=z&labels=__9&widths=new";
    await tab.open(smallReport(profconv), { fragment });
    assert.equal((await tab.pointAt(2, 0.8))[0], "draw");
  },

  async "names stay text"(tab, profconv) {
    const name = "</script><img src=x onerror=alert(1)><!--";
    const input = profconv.save("<b>&amp.folded", `main;${name} 7\n`);
    await tab.open(profconv.report(input));
    assert.equal((await tab.pointAt(2, 0.5))[0], name);
    assert.equal(await tab.text("#details h2"), name);
    assert.match(await tab.text("h1"), /<b>&amp\.folded$/);
    assert.match(await tab.page.title(), /<b>&amp\.folded/);
    assert.equal(await tab.page.$$eval("img", (images) => images.length), 0);
  },

  async "the header has the warnings, and says what is estimated"(tab, profconv) {
    const whole = readFileSync("golden/hotshot/calls.prof");
    await tab.open(profconv.report(profconv.save("cut.prof", whole.subarray(0, -6))));
    assert(await tab.isShown("#caveats .warning"));
    assert.match(await tab.text("#facts"), /time.*duration.*hotshot/);
    await tab.open(profconv.report("golden/callgrind/valgrind.out"));
    assert.match(await tab.text("#caveats"), /the flame graph is estimated/);
  },

  async "a report that was cut off says so"(tab, profconv) {
    const whole = readFileSync(smallReport(profconv));
    await tab.open(profconv.save("cut.html", whole.subarray(0, -80)));
    assert.match(await tab.text("#status"), /cut off/);
  },

  async "a screen 400 pixels wide needs no sideways scrolling"(tab, profconv) {
    await tab.open(profconv.report("golden/perf/threads.txt"), { width: 400, height: 800 });
    for (const selector of ["html", "#functions"]) {
      const excess = await tab.page.$eval(selector, (box) => box.scrollWidth - box.clientWidth);
      assert.equal(excess, 0, selector);
    }
    assert.equal((await tab.pointAt(0, 0.9))[0], "All");
    assert((await tab.boundsOf("#tooltip")).right <= 400);
  },
};
