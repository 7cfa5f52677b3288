// Times a report in headless Chromium, beside speedscope on the same profile, and prints a table.
//
//   usage: node tests/report/speed.mjs REPORT.html PROFILE.speedscope.json
//
// `cargo bench` runs it. It needs the packages that `run` installs.

import { readFileSync, statSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { launch, requireTool } from "./tools.mjs";

const RUNS = 3;
const [report, speedscopeJson] = process.argv.slice(2).map((path) => resolve(path));

/** Runs in the page: milliseconds from navigation until a frame is drawn with `selector` shown. */
function timeUntilDrawn(selector, text) {
  return new Promise((done) => {
    const poll = () => {
      const isReady = document.querySelector(selector) && document.title.includes(text);
      requestAnimationFrame(isReady ? () => setTimeout(() => done(performance.now())) : poll);
    };
    poll();
  });
}

/** Runs in the page: milliseconds from an action until the next frame is drawn. */
async function timeOf(action) {
  const canvas = document.getElementById("flame-canvas");
  const search = document.getElementById("search");
  const { x, y, width } = canvas.getBoundingClientRect();
  const before = location.hash;
  const start = performance.now();
  if (action === "zoom") {
    canvas.dispatchEvent(new MouseEvent("click", { clientX: x + width / 20, clientY: y + 70 }));
  } else {
    search.value = "alloc";
    search.dispatchEvent(new Event("input"));
  }
  await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
  if (location.hash === before) throw new Error(`the ${action} changed nothing`);
  return performance.now() - start;
}

/** The address at which speedscope opens a local file, made as its own command makes it. */
function speedscopeUrl() {
  const script = `${speedscopeJson}.js`;
  const base64 = readFileSync(speedscopeJson).toString("base64");
  writeFileSync(script, `speedscope.loadFileFromBase64("a.speedscope.json", "${base64}")`);
  const app = requireTool.resolve("speedscope/dist/release/index.html");
  return `${pathToFileURL(app)}#localProfilePath=${script}`;
}

const browser = await launch("chromium");

async function inNewTab(url, measure) {
  const page = await browser.newPage();
  await page.setViewport({ width: 1400, height: 900 });
  await page.goto(url, { waitUntil: "domcontentloaded", timeout: 120_000 });
  await measure(page);
  await page.close();
}

const times = { open: [], search: [], zoom: [], speedscope: [] };
const peerUrl = speedscopeUrl();
for (let run = 0; run < RUNS; run++) {
  await inNewTab(pathToFileURL(report).href, async (page) => {
    times.open.push(await page.evaluate(timeUntilDrawn, "#page:not([hidden])", ""));
    times.zoom.push(await page.evaluate(timeOf, "zoom"));
    times.search.push(await page.evaluate(timeOf, "search"));
  });
  await inNewTab(peerUrl, async (page) => {
    // speedscope puts the profile's name before its own once it has loaded the profile.
    times.speedscope.push(await page.evaluate(timeUntilDrawn, "canvas", " - speedscope"));
  });
}
await browser.close();

const median = (runs) => `${Math.round(runs.sort((a, b) => a - b)[(RUNS - 1) / 2])} ms`;
const size = (path) => `${(statSync(path).size / 1e6).toFixed(1)} MB`;
console.log(`| Viewer | File | First picture | Zoom | Search |
|---|--:|--:|--:|--:|
| HTML report | ${size(report)} | ${median(times.open)} | ${median(times.zoom)} | ${median(times.search)} |
| speedscope | ${size(speedscopeJson)} | ${median(times.speedscope)} | | |`);
