// The sortable table of functions. Rows are added as they are scrolled to.

import { columnsOf } from "./columns.js";
import { byId, element, fill } from "./dom.js";
import { whenChanged } from "./memo.js";

/** @import { Column } from "./columns.js" */
/** @import { Figures } from "./figures.js" */
/** @import { Matches } from "./search.js" */
/** @import { ViewHistory } from "./view.js" */

const ROWS_AT_A_TIME = 50;

export class FunctionTable {
  #scroller = byId("functions");
  #body = byId("function-rows");
  #views;
  /** @type {Column[]} */
  #columns = [];
  /** @type {number[]} The functions that the table lists, in its order. */
  listed = [];
  /** @type {number | undefined} */
  #selected;

  /** @param {ViewHistory} views */
  constructor(views) {
    this.#views = views;
    this.#scroller.addEventListener("keydown", (event) => this.#press(event));
    this.#scroller.addEventListener("scroll", () => {
      const { scrollTop, clientHeight, scrollHeight } = this.#scroller;
      if (scrollTop + 2 * clientHeight > scrollHeight) this.#addRows();
    });
  }

  /** Lists the functions, or only those that match. */
  show = whenChanged(
    /** @type {(figures: Figures, sort: string, matches: Matches | undefined) => void} */
    (figures, sort, matches) => {
      const sorted = this.#sort(figures, sort);
      this.listed = matches ? sorted.filter((fn) => matches.has[fn]) : sorted;
      fill(this.#body);
      this.#scroller.scrollTop = 0;
      this.#addRows();
      const isSearchEmpty = matches !== undefined && !figures.isEmpty;
      const empty = byId("functions-empty");
      empty.hidden = this.listed.length > 0;
      fill(
        empty,
        isSearchEmpty ? "No function matches the search." : "The selection holds no samples.",
      );
    },
  );

  /** Ties are broken by the first columns, as in `profconv top`. */
  #sort = whenChanged(
    /** @type {(figures: Figures, sort: string) => number[]} */
    (figures, sort) => {
      const columns = columnsOf(figures);
      const [first, second] = columns;
      const chosen = columns.find((column) => column.key === sort.replace("-", "")) ?? first;
      const sign = sort.startsWith("-") ? -1 : 1;
      this.#columns = columns;
      this.#showHeadings(chosen, sign);
      return figures
        .functions()
        .sort((a, b) => sign * chosen.compare(a, b) || first.compare(a, b) || second.compare(a, b));
    },
  );

  /**
   * @param {Column} chosen
   * @param {number} sign -1 if the order is the opposite of the column's usual one.
   */
  #showHeadings(chosen, sign) {
    const row = byId("function-headings");
    const hadFocus = row.contains(document.activeElement);
    const headings = this.#columns.map((column) => {
      const sort = column === chosen && sign > 0 ? `-${column.key}` : column.key;
      const button = element("button", { onclick: () => this.#views.go({ sort }) }, column.title);
      const heading = element("th", { className: `${column.kind} ${column.key}` }, button);
      const isDescending = (column.kind === "number") === sign > 0;
      if (column === chosen) heading.ariaSort = isDescending ? "descending" : "ascending";
      return heading;
    });
    fill(row, ...headings);
    if (hadFocus) headings[this.#columns.indexOf(chosen)].querySelector("button")?.focus();
  }

  #addRows() {
    const shown = this.#body.children.length;
    for (const fn of this.listed.slice(shown, shown + ROWS_AT_A_TIME)) {
      const row = element("tr", { onclick: () => this.#views.go({ fn: `${fn}` }) });
      for (const column of this.#columns)
        row.appendChild(column.cell(fn)).classList.add(column.key);
      row.classList.toggle("selected", fn === this.#selected);
      this.#body.append(row);
    }
  }

  /** @param {number | undefined} fn */
  select(fn) {
    this.#selected = fn;
    this.#body.querySelector(".selected")?.classList.remove("selected");
    this.#body.children[this.listed.indexOf(fn ?? -1)]?.classList.add("selected");
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const at = this.listed.indexOf(this.#selected ?? -1);
    const next = at < this.#body.children.length ? at + step : 0;
    if (this.listed[next] === undefined) return;
    if (next >= this.#body.children.length) this.#addRows();
    this.#views.amend({ fn: `${this.listed[next]}` });
    this.#body.children[next].scrollIntoView({ block: "nearest" });
  }
}
