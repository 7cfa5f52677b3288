// A browser tab with a report in it, used as a person would: by pointing, typing and reading.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";

const ROW_HEIGHT = 20;

export class Tab {
  /** @type {string[]} Console errors, alerts and requests. Any of them fails a check. */
  faults = [];

  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(20_000);
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("console", (entry) => entry.type() === "error" && this.faults.push(entry.text()));
    page.on("request", (request) => {
      if (!/^(file|data|about):/.test(request.url())) this.faults.push(request.url());
    });
    page.on("dialog", (dialog) => {
      this.faults.push(`alert: ${dialog.message()}`);
      dialog.dismiss();
    });
  }

  /** @param {string} file */
  async open(file, { fragment = "", ...viewport } = {}) {
    await this.page.setViewport({ width: 1400, height: 900, ...viewport });
    await this.page.goto(pathToFileURL(file).href + fragment);
    await this.ready();
  }

  async ready() {
    await this.page.waitForFunction(
      () =>
        document.getElementById("status").innerText.at(-1) !== "…" ||
        !document.getElementById("page").hidden,
    );
  }

  /** @param {string} selector */
  text(selector) {
    return this.page.$eval(selector, (found) => found.textContent.replace(/\s+/g, " ").trim());
  }

  /** @param {string} selector */
  isShown(selector) {
    return this.page.$eval(selector, (found) => found.checkVisibility());
  }

  /** @param {string} selector */
  boundsOf(selector) {
    return this.page.$eval(selector, (found) => found.getBoundingClientRect().toJSON());
  }

  /** The view, as the URL's fragment has it. */
  async view() {
    const fragment = await this.page.evaluate(() => location.hash.slice(1));
    return Object.fromEntries(new URLSearchParams(fragment));
  }

  /** @param {string[]} keys */
  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** @param {string} query */
  async search(query) {
    await this.page.$eval("#search", (box) => (box.focus(), box.select()));
    await this.page.keyboard.type(query);
  }

  /**
   * Points at the flame graph.
   * @param {number} row The root is row 0.
   * @param {number} across From 0 at the left to 1 at the right.
   * @returns {Promise<string[]>} The texts of the tooltip, which start with the name.
   */
  async pointAt(row, across) {
    const { x, y, width } = await this.boundsOf("#flame-canvas");
    await this.page.mouse.move(
      Math.round(x + across * width),
      Math.round(y + (row + 0.5) * ROW_HEIGHT),
    );
    return this.tooltip();
  }

  async tooltip() {
    if (!(await this.isShown("#tooltip"))) return [];
    return this.page.$$eval("#tooltip :is(h3, p, th, td, footer)", (all) =>
      all.map((part) => part.textContent),
    );
  }

  async clickAt(row, across) {
    await this.pointAt(row, across);
    await this.page.mouse.down();
    await this.page.mouse.up();
  }

  /** The colour of a frame as red, green and blue, at its upper edge where there is no text. */
  colourAt(row, across) {
    const read = (canvas, y, across) => [
      ...canvas
        .getContext("2d")
        .getImageData(canvas.width * across, y, 1, 1)
        .data.slice(0, 3),
    ];
    return this.page.$eval("#flame-canvas", read, row * ROW_HEIGHT + 2, across);
  }

  /** Drags over the timeline, from 0 at the left to 1 at the right. */
  async dragRange(from, to) {
    const { x, y, width } = await this.boundsOf("#track");
    await this.page.mouse.move(Math.round(x + from * width), Math.round(y + 25));
    await this.page.mouse.down();
    await this.page.mouse.move(Math.round(x + to * width), Math.round(y + 25), { steps: 3 });
    await this.page.mouse.up();
    const { range } = await this.view();
    assert(range, "the drag chose no range");
    return range.split("-").map(Number);
  }

  /**
   * The rows of a table. Each cell has its text, and the whole text that pointing at it shows.
   * @param {string} selector
   * @returns {Promise<{shown: string, whole: string, kind: string}[][]>}
   */
  rows(selector) {
    return this.page.$$eval(`${selector} tr:has(td)`, (rows) =>
      rows.map((row) =>
        [...row.cells].map((cell) => ({
          shown: [...cell.childNodes].map((part) => part.textContent).join(" "),
          whole: cell.title,
          kind: cell.classList.item(cell.classList.length - 1),
        })),
      ),
    );
  }

  /** Scrolls to the end of the function table, and gives its rows with their cells by column. */
  async functions() {
    await this.page.$eval("#functions", async (table) => {
      for (let height; height !== table.scrollHeight;) {
        height = table.scrollHeight;
        table.scrollTop = height;
        await new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
      }
      table.scrollTop = 0;
    });
    const rows = await this.rows("#function-rows");
    return rows.map((cells) => Object.fromEntries(cells.map((cell) => [cell.kind, cell])));
  }

  /** Clicks the function table's row for a name, and shows all of its details. */
  async select(name) {
    await this.page.click(`#function-rows td[title=${JSON.stringify(name)}]`);
    await this.page.$$eval("#details .link", (links) => links.forEach((all) => all.click()));
  }
}

/**
 * The exact figure of a cell, or nothing for an empty one.
 * @param {{shown: string, whole: string} | undefined} cell
 */
export function figureIn(cell) {
  const digits = (cell?.whole || cell?.shown)?.match(/^-?[\d,]+/)?.[0];
  return digits === undefined ? undefined : BigInt(digits.replaceAll(",", ""));
}
