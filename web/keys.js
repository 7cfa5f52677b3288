// The keys that work anywhere on the page. The dialog in page.html lists them.

import { byId } from "./dom.js";
import { toggled } from "./view.js";

/** @import { FlameGraph } from "./flame-graph.js" */
/** @import { ViewHistory } from "./view.js" */

/**
 * @param {ViewHistory} views
 * @param {FlameGraph} flameGraph
 */
export function connectKeys(views, flameGraph) {
  const help = /** @type {HTMLDialogElement} */ (byId("help"));
  byId("show-help").onclick = () => help.showModal();
  help.onclick = (event) => event.target === help && help.close();

  /** @type {Record<string, (() => void) | undefined>} */
  const actions = {
    "?": () => help.showModal(),
    "/": () => byId("search").focus(),
    g: () => byId("flame").focus(),
    f: () => byId("functions").focus(),
    r: () => byId("track").focus(),
    i: () => views.go({ inverted: toggled(views.view.inverted), zoom: "" }),
    e: () => byId("expand").click(),
    m: chooseNextMetric,
    t: () => byId("theme").click(),
    Backspace: () => flameGraph.zoomOut(),
    Escape: () => stepBack(views),
  };
  addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || help.open) return;
    const isTyping = event.target instanceof Element && event.target.matches("[type=search]");
    if (isTyping && event.key === "Enter") byId("functions").focus();
    const action = isTyping && event.key !== "Escape" ? undefined : actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
}

function chooseNextMetric() {
  const list = /** @type {HTMLSelectElement} */ (byId("metric"));
  if (byId("metric-box").hidden) return;
  list.selectedIndex = (list.selectedIndex + 1) % list.length;
  list.dispatchEvent(new Event("change"));
}

/**
 * Closes an open list, or else clears the first of these that is set.
 * @param {ViewHistory} views
 */
function stepBack(views) {
  const openList = document.querySelector("details[open]");
  if (openList) {
    openList.removeAttribute("open");
    openList.querySelector("summary")?.focus();
    return;
  }
  byId("search").blur();
  /** @type {("search" | "zoom" | "fn" | "range")[]} */
  const fields = ["search", "zoom", "fn", "range"];
  const field = fields.find((name) => views.view[name]);
  if (field) views.go({ [field]: "" });
}
