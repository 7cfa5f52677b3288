// In Chromium, a flame graph opens on its root, its script draws what the file shows without it,
// a click zooms, a search matches, and the console has no errors.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { withPage } from "./browser.mjs";

/** @typedef {import("playwright-core").Page} Page */

const BARS = "#frames > g";

/** @param {import("./profconv.mjs").Subject} subject */
export async function checkSvg(subject) {
  const file = subject.write("flame.svg");
  await withPage(file, async (page) => {
    assert((await page.locator("parsererror").count()) === 0, "the file is not valid XML");
    await checkFirstScreen(page);
    await checkZoom(page);
    await checkSearch(page, subject.hottest());
    await checkSameWithoutScript(page, readFileSync(file, "utf8"));
  });
}

/**
 * The root is in sight, and no caption spills out of its bar.
 * @param {Page} page
 */
async function checkFirstScreen(page) {
  const root = await page.locator(`${BARS} rect`).first().boundingBox();
  assert(root.y > 0 && root.y + root.height <= page.viewportSize().height, "the root is hidden");
  const spilled = await page.locator(`${BARS} text`).evaluateAll((texts) => {
    const right = (element) => element.getBBox().x + element.getBBox().width;
    const spills = (text) => right(text) > right(text.previousElementSibling);
    return texts.filter((text) => text.textContent && spills(text)).map((it) => it.textContent);
  });
  assert.deepEqual(spilled, [], "captions are wider than their bars");
}

/**
 * The narrowest frame that a hand could hit grows to the full width, and shrinks back.
 * @param {Page} page
 */
async function checkZoom(page) {
  const rects = page.locator(`${BARS} rect`);
  const widths = () => rects.evaluateAll((all) => all.map((it) => Math.round(it.getBBox().width)));
  const before = await widths();
  const target = before.lastIndexOf(Math.min(...before.filter((width) => width >= 50)));
  await page.locator(BARS).nth(target).click();
  const zoomed = (await widths())[target];
  assert(zoomed === before[0], `a click made a frame ${zoomed} pixels wide, not ${before[0]}`);
  await page.locator("#unzoom").click();
  assert.deepEqual(await widths(), before, "Reset zoom did not restore the widths");
}

/**
 * @param {Page} page
 * @param {{name: string, inclusive: number}} hottest
 */
async function checkSearch(page, { name, inclusive }) {
  // The name of a script's function is followed by its position.
  const pattern = `^${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}($| \\()`;
  page.once("dialog", (prompt) => prompt.accept(pattern));
  await page.locator("#search").click();
  assert((await page.locator(`${BARS}.match`).count()) > 0, `a search for ${name} marked no frame`);
  const matched = await page.locator("#matched").textContent();
  const percent = Number(matched.match(/([\d.]+)%/)?.[1]);
  assert(Math.abs(percent - inclusive) <= 0.051, `${name} has "${matched}", not ${inclusive}%`);
}

/**
 * The writer and the script each fit captions and choose rows, and must do so alike.
 * @param {Page} page
 * @param {string} markup
 */
async function checkSameWithoutScript(page, markup) {
  const [written, drawn] = await page.evaluate((markup) => {
    const parsed = new DOMParser().parseFromString(markup, "image/svg+xml");
    const root = document.documentElement;
    root.setAttribute("width", parsed.documentElement.getAttribute("width"));
    window.dispatchEvent(new Event("resize"));
    return [parsed, document].map((picture) => ({
      height: picture.documentElement.getAttribute("height"),
      captions: Array.from(
        picture.querySelectorAll("#frames text"),
        (text) => text.textContent,
      ).filter((caption) => caption !== ""),
    }));
  }, markup);
  assert.deepEqual(drawn, written, "the script draws another picture than the file holds");
}
