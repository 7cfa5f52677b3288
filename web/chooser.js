// A button that opens a list of threads, or of a label's values, to choose from.

import { counted, grouped, percent } from "./amounts.js";
import { bySize } from "./cells.js";
import { element, fill, span } from "./dom.js";
import { entryOf } from "./memo.js";

/** @typedef {{label: string, group: string}} Option Options of one group also share a row. */
/** @typedef {{label: string, ids: number[], weight: bigint, isMember: boolean}} ChooserRow */

/** Further rows are reached by typing in the list's filter. */
const MOST_CHOOSER_ROWS = 200;

export class Chooser {
  #title;
  #options;
  #source;
  #summary = element("summary");
  #filter = element("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter" });
  #list = element("ul");
  /** @type {boolean[]} */
  #isChosen = [];
  /** @type {{box: HTMLInputElement, ids: number[]}[]} */
  #boxes = [];

  /**
   * @param {string} title
   * @param {Option[]} options
   * @param {{weigh: () => bigint[], choose: (isChosen: boolean[]) => void}} source
   */
  constructor(title, options, source) {
    this.#title = title;
    this.#options = options;
    this.#source = source;
    const all = element("button", { onclick: () => source.choose(options.map(() => true)) }, "All");
    const heading = element("header", {}, this.#filter, all);
    const menu = element("div", { className: "menu" }, heading, this.#list);
    this.element = element("details", { className: "chooser" }, this.#summary, menu);
    this.element.addEventListener("toggle", () => {
      if (!this.element.open) return;
      this.#fillList();
      const room = document.documentElement.clientWidth - this.element.getBoundingClientRect().left;
      menu.style.left = `${Math.min(0, room - menu.offsetWidth - 8)}px`;
    });
    this.#filter.addEventListener("input", () => this.#fillList());
    addEventListener("pointerdown", (event) => {
      if (!event.composedPath().includes(this.element)) this.element.open = false;
    });
  }

  /** @param {boolean[]} isChosen */
  show(isChosen) {
    const chosen = this.#options.filter((_, id) => isChosen[id]);
    const isAll = chosen.length === isChosen.length;
    const some = `${grouped(chosen.length)} of ${grouped(isChosen.length)}`;
    const state = isAll ? "all" : chosen.length === 1 ? chosen[0].label : some;
    this.#isChosen = isChosen;
    fill(this.#summary, span("muted", this.#title), ` ${state}`);
    this.#summary.classList.toggle("active", !isAll);
    for (const { box, ids } of this.#boxes) {
      box.checked = ids.every((id) => isChosen[id]);
      box.indeterminate = !box.checked && ids.some((id) => isChosen[id]);
    }
  }

  #fillList() {
    const weights = this.#source.weigh();
    const total = weights.reduce((sum, weight) => sum + weight, 0n);
    const rows = this.#rows(weights);
    const shown = rows.slice(0, MOST_CHOOSER_ROWS);
    const rest = rows.length - shown.length;
    this.#boxes = [];
    fill(
      this.#list,
      ...shown.map((row) => this.#item(row, total)),
      rest > 0 &&
        element("li", { className: "muted" }, `${counted(rest, "more row")}: filter them`),
      rows.length === 0 && element("li", { className: "muted" }, "Nothing matches the filter."),
    );
    this.show(this.#isChosen);
  }

  /**
   * The options that pass the filter, the heaviest first. Groups come before all of their members,
   * so that one large group cannot push the others out of the list.
   * @param {bigint[]} weights
   */
  #rows(weights) {
    const filter = this.#filter.value.toLowerCase();
    /** @type {Map<string, number[]>} */
    const groups = new Map();
    this.#options.forEach(({ label, group }, id) => {
      if (label.toLowerCase().includes(filter)) entryOf(groups, group, () => []).push(id);
    });
    /** @type {ChooserRow[]} */
    const rows = [];
    for (const [group, ids] of groups) {
      const isMember = ids.length > 1;
      const weight = ids.reduce((sum, id) => sum + weights[id], 0n);
      if (isMember) rows.push({ label: `${group} ×${ids.length}`, ids, weight, isMember: false });
      for (const id of ids) {
        rows.push({ label: this.#options[id].label, ids: [id], weight: weights[id], isMember });
      }
    }
    return rows.sort((a, b) => +a.isMember - +b.isMember || bySize(a.weight, b.weight));
  }

  /**
   * @param {ChooserRow} row
   * @param {bigint} total
   */
  #item({ label, ids, weight, isMember }, total) {
    const members = new Set(ids);
    const box = element("input", { type: "checkbox" });
    box.onchange = () =>
      this.#source.choose(this.#isChosen.map((was, id) => (members.has(id) ? box.checked : was)));
    this.#boxes.push({ box, ids });
    const only = element("button", { className: "link", ariaLabel: `Only ${label}` }, "only");
    only.onclick = () => this.#source.choose(this.#options.map((_, id) => members.has(id)));
    return element(
      "li",
      { className: isMember ? "member" : "" },
      element("label", { title: label }, box, label),
      only,
      span("muted", percent(weight, total)),
    );
  }
}
