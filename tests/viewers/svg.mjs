// In Chromium, a click zooms the flame graph, a search matches, and the console has no errors.

import assert from "node:assert/strict";
import { withPage } from "./browser.mjs";

const HIGHLIGHT = "rgb(230,0,230)";

export async function checkSvg(subject) {
  await withPage(subject.write("flame.svg"), async (page) => {
    assert((await page.locator("parsererror").count()) === 0, "the file is not valid XML");
    await checkZoom(page);
    await checkSearch(page, subject.hottest());
  });
}

/** The narrowest frame that a hand could hit grows to the full width, and shrinks back. */
async function checkZoom(page) {
  const frames = page.locator("#frames > g");
  const widths = () =>
    frames.locator("rect").evaluateAll((all) => all.map((it) => Math.round(it.getBBox().width)));
  const before = await widths();
  const target = before.indexOf(Math.min(...before.filter((width) => width >= 10)));
  await frames.nth(target).click();
  const [zoomed, full] = [(await widths())[target], Math.max(...before)];
  assert(zoomed === full, `a click made a frame ${zoomed} pixels wide, not ${full}`);
  await page.locator("#unzoom").click();
  assert.deepEqual(await widths(), before, "Reset Zoom did not restore the widths");
}

async function checkSearch(page, { name, inclusive }) {
  // The pattern is tried on a frame's tooltip, where a bracket follows the name.
  const pattern = `^${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")} \\(`;
  page.once("dialog", (prompt) => prompt.accept(pattern));
  await page.locator("#search").click();
  const marked = await page.locator(`#frames rect[fill="${HIGHLIGHT}"]`).count();
  assert(marked > 0, `a search for ${name} marked no frame`);
  const matched = await page.locator("#matched").textContent();
  const percent = Number(matched.match(/([\d.]+)%/)?.[1]);
  assert(Math.abs(percent - inclusive) <= 0.051, `${name} has "${matched}", not ${inclusive}%`);
}
