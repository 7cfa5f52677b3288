// Opens the embedded profile, and brings each part of the page up to date when the view changes.

import { decodeData } from "./data.js";
import { showDetails } from "./details.js";
import { byId, fill } from "./dom.js";
import { Figures } from "./figures.js";
import { FlameGraph } from "./flame-graph.js";
import { FlameTree } from "./flame-tree.js";
import { showCaveats, showTotals } from "./header.js";
import { connectKeys } from "./keys.js";
import { showLegend } from "./legend.js";
import { whenChanged } from "./memo.js";
import { Palette } from "./palette.js";
import { Report } from "./report.js";
import { findFunctions } from "./search.js";
import { Selection } from "./selection.js";
import { FunctionTable } from "./table.js";
import { Timeline } from "./timeline.js";
import { Toolbar } from "./toolbar.js";
import { ViewHistory } from "./view.js";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** @param {"light" | "dark"} theme */
function applyTheme(theme) {
  document.documentElement.dataset.theme = theme;
  return new Palette(theme);
}

/** @param {Report} report */
function openPage(report) {
  const views = new ViewHistory(show);
  const toolbar = new Toolbar(views, report);
  const flameGraph = new FlameGraph(views, report.pictured.usualDepth(report.data.defaultMetric));
  const table = new FunctionTable(views);
  const timeline = report.data.timeline && new Timeline(views, report, report.data.timeline);
  const everything = new Selection(report, { threads: "", labels: "", range: "" });

  const selectionOf = whenChanged(
    /** @type {(threads: string, labels: string, range: string) => Selection} */
    (threads, labels, range) =>
      threads || labels || range ? new Selection(report, { threads, labels, range }) : everything,
  );
  const figuresOf = whenChanged(
    /** @param {ConstructorParameters<typeof Figures>} inputs */
    (...inputs) => new Figures(...inputs),
  );
  const flameTreeOf = whenChanged(
    /** @param {ConstructorParameters<typeof FlameTree>} inputs */
    (...inputs) => new FlameTree(...inputs),
  );
  const paletteOf = whenChanged(applyTheme);
  const matchesOf = whenChanged(findFunctions);
  const updateTotals = whenChanged(showTotals);
  const updateLegend = whenChanged(showLegend);
  const updateDetails = whenChanged(showDetails);

  function isDark() {
    return views.view.theme ? views.view.theme === "dark" : prefersDark.matches;
  }

  function show() {
    const { view } = views;
    const palette = paletteOf(isDark() ? "dark" : "light");
    const figures = figuresOf(selectionOf(view.threads, view.labels, view.range), view.metric);
    const matches = matchesOf(report, view.search, view.regex ? "regex" : "text");
    const isFunction = /^\d+$/.test(view.fn) && Number(view.fn) < report.functionCount;
    const selected = isFunction ? Number(view.fn) : undefined;

    updateTotals(figures, everything.total(figures.metric).magnitude);
    updateLegend(figures, palette);
    toolbar.show(figures, matches);
    table.show(figures, view.sort, matches);
    // Until a function is selected, the details are those of the table's first row.
    const detailed = selected ?? table.listed.at(0);
    table.select(detailed);
    updateDetails(views, figures, detailed);
    timeline?.show({ figures, palette });
    const tree = flameTreeOf(figures, view.inverted ? "inverted" : "topDown", view.widths);
    flameGraph.show({ tree, palette, matches, selected });
  }

  byId("theme").onclick = () => views.go({ theme: isDark() ? "light" : "dark" });
  prefersDark.addEventListener("change", show);
  connectKeys(views, flameGraph);
  showCaveats(report.data);
  byId("status").hidden = true;
  byId("page").hidden = false;
  show();
}

async function start() {
  const status = byId("status");
  fill(status, "Opening the profile…");
  try {
    const block = document.getElementById("profconv-data");
    if (!block?.nextSibling) throw new Error("the file is cut off");
    openPage(new Report(await decodeData(block.textContent ?? "")));
  } catch (error) {
    fill(status, `This report is damaged, and cannot be opened. ${error}`);
    status.hidden = false;
    byId("page").hidden = true;
  }
}

start();
