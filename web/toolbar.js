// The controls: direction, metric, threads, labels and search.

import { counted, percent, readable } from "./amounts.js";
import { Chooser } from "./chooser.js";
import { byId, element, fill } from "./dom.js";
import { whenChanged } from "./memo.js";
import { matchedWeights } from "./search.js";
import { formatIds, toggled } from "./view.js";

/** @import { Figures } from "./figures.js" */
/** @import { Report } from "./report.js" */
/** @import { Matches } from "./search.js" */
/** @import { View, ViewHistory } from "./view.js" */

/** @type {Record<string, Partial<View>>} Buttons that set fields, by id. */
const SETTING_BUTTONS = {
  "top-down": { inverted: "" },
  "bottom-up": { inverted: "1" },
  "widths-both": { widths: "" },
  "widths-old": { widths: "old" },
  "widths-new": { widths: "new" },
};

export class Toolbar {
  #views;
  #report;
  #metric = /** @type {HTMLSelectElement} */ (byId("metric"));
  #search = /** @type {HTMLInputElement} */ (byId("search"));
  #threadChooser;
  #labelChoosers;
  /** @type {number[]} The metrics that are shown. */
  #sides = [];

  /**
   * @param {ViewHistory} views
   * @param {Report} report
   */
  constructor(views, report) {
    const { metrics, threads, comparison } = report.data;
    this.#views = views;
    this.#report = report;
    this.#connectButtons();
    byId("widths").hidden = !comparison;

    fill(this.#metric, ...metrics.map(({ name }) => element("option", { value: name }, name)));
    byId("metric-box").hidden = metrics.length === 1 || comparison !== undefined;
    this.#metric.onchange = () => views.go({ metric: this.#metric.value });

    this.#threadChooser = new Chooser("Threads", threads, {
      weigh: () => this.#weigh(threads.length, (samples, at) => [samples.thread[at]]),
      choose: (isChosen) => views.go({ threads: formatIds(isChosen) }),
    });
    this.#threadChooser.element.hidden = threads.length < 2;
    this.#labelChoosers = report.labelValues.map((_, key) => this.#labelChooser(key));
    const choosers = [this.#threadChooser, ...this.#labelChoosers];
    fill(byId("choosers"), ...choosers.map((chooser) => chooser.element));

    // A search is one step of the history, however many keys it takes.
    this.#search.oninput = () =>
      views[views.view.search ? "amend" : "go"]({ search: this.#search.value });
  }

  #connectButtons() {
    const views = this.#views;
    for (const [id, change] of Object.entries(SETTING_BUTTONS)) {
      // An address names another frame in the other direction.
      const zoom = "inverted" in change ? { zoom: "" } : {};
      byId(id).onclick = () => views.go({ ...change, ...zoom });
    }
    byId("regex").onclick = () => views.go({ regex: toggled(views.view.regex) });
    byId("fold").onclick = () => views.go({ unfolded: toggled(views.view.unfolded) });
    byId("expand").onclick = () => views.go({ expanded: toggled(views.view.expanded) });
    byId("reset-zoom").onclick = () => views.go({ zoom: "" });
    byId("clear-range").onclick = () => views.go({ range: "" });
    byId("select-all").onclick = () => views.go({ threads: "", labels: "", range: "", widths: "" });
  }

  /** @param {number} key */
  #labelChooser(key) {
    const { labelValues } = this.#report;
    const { key: title, values, ofSet } = labelValues[key];
    const options = values.map((label, id) => ({ label, group: `${id}` }));
    return new Chooser(title, options, {
      weigh: () => this.#weigh(values.length, (samples, at) => ofSet[samples.labelSet[at]]),
      choose: (isChosen) => {
        const before = this.#views.view.labels.split("_");
        const fields = labelValues.map((_, at) => (at === key ? formatIds(isChosen) : before[at]));
        this.#views.go({ labels: fields.join("_").replace(/_+$/, "") });
      },
    });
  }

  /**
   * The weight of each option of a chooser in the whole profile.
   * @param {number} count
   * @param {(samples: Report["pictured"]["samples"], sample: number) => number[]} optionsOf
   */
  #weigh(count, optionsOf) {
    const tree = this.#report.pictured;
    const weights = new Array(count).fill(0n);
    for (const metric of this.#sides) {
      tree.forEachValue(metric, (sample, value) => {
        for (const option of optionsOf(tree.samples, sample)) weights[option] += value;
      });
    }
    return weights;
  }

  /**
   * @param {Figures} figures
   * @param {Matches | undefined} matches
   */
  show(figures, matches) {
    const { view } = this.#views;
    this.#sides = figures.sides;
    for (const [id, change] of Object.entries(SETTING_BUTTONS)) {
      const [[field, value]] = Object.entries(change);
      byId(id).ariaPressed = String(view[/** @type {keyof View} */ (field)] === value);
    }
    byId("regex").ariaPressed = String(view.regex !== "");
    byId("fold").ariaPressed = String(view.unfolded === "");
    fill(byId("expand"), view.expanded ? "Show tables" : "Expand");
    byId("tables").hidden = view.expanded !== "";
    this.#metric.selectedIndex = figures.metric;
    this.#threadChooser.show(figures.selection.hasThread);
    this.#labelChoosers.forEach((chooser, key) =>
      chooser.show(figures.selection.hasLabelValue[key]),
    );
    if (this.#search.value !== view.search) this.#search.value = view.search;
    this.#search.ariaInvalid = String(matches?.isValid === false);
    fill(byId("search-result"), this.#searchResult(figures, matches));
  }

  #searchResult = whenChanged(describeMatches);
}

/**
 * @param {Figures} figures
 * @param {Matches | undefined} matches
 */
function describeMatches(figures, matches) {
  if (!matches) return "";
  if (!matches.isValid) return "Not a valid regular expression";
  const count = figures.functions().filter((fn) => matches.has[fn]).length;
  if (count === 0) return "No match";
  const weights = matchedWeights(figures, matches);
  const amounts = weights.map((weight) => readable(weight, figures.unit)).join(" → ");
  const share = figures.isDiff ? "" : ` (${percent(weights[0], figures.whole)})`;
  const noun = figures.unit === "count" ? ` ${figures.metricName}` : "";
  const caveat = figures.report.data.graph.calls.length > 0 ? ", estimated" : "";
  return `${counted(count, "function")}: ${amounts}${noun}${share}${caveat}`;
}
