// Zooming and searching in a flame graph. The picture is complete without this script.
// @ts-check

(() => {
  "use strict";

  // The sizes and rules that the picture was drawn with.
  const MARGIN = 10;
  const ROW_HEIGHT = 17;
  const STUB_HEIGHT = 5;
  const TEXT_INDENT = 3;
  const CHARACTER_WIDTH = 6.65;
  const FEWEST_COLUMNS = 3;
  const THIN_ROW = 0.03;
  const FEWEST_HIDDEN = 6;
  const TICK_PIXELS = 80;
  /** The characters that take two columns. */
  const WIDE = /[\u2e80-\ud7a3\uf900-\ufaff\uff01-\uff60\u{1f300}-\u{3ffff}]/u;

  /**
   * @typedef {object} Bar
   * @property {Element} group
   * @property {Element} rect
   * @property {Element | null} text
   * @property {string} tooltip
   * @property {string} name
   * @property {number} start The weight to the left of it.
   * @property {number} weight
   * @property {number} y
   * @property {number} row
   */

  /** @type {(id: string) => Element} */
  const byId = (id) => /** @type {Element} */ (document.getElementById(id));
  /** @type {(element: Element, name: string) => number} */
  const numberOf = (element, name) => Number(element.getAttribute(name));
  /** @type {(element: Element, isShown: boolean) => void} */
  const show = (element, isShown) => element.setAttribute("display", isShown ? "inline" : "none");

  const root = document.documentElement;
  const growsDown = root.hasAttribute("data-downwards");
  const firstHeight = numberOf(byId("window"), "height");
  const bars = readBars();
  const rowCount = bars.reduce((count, bar) => Math.max(count, bar.row + 1), 0);
  const barsByGroup = new Map(bars.map((bar) => [bar.group, bar]));
  const buttons = {
    matched: addButton("matched", ""),
    allRows: addButton("all-rows", "All rows", toggleAllRows),
    unzoom: addButton("unzoom", "Reset zoom", () => zoomTo(bars[0])),
    search: addButton("search", "Search", askForPattern),
  };
  let zoomed = bars[0];
  let showsAllRows = false;
  let pattern = "";

  /** @returns {Bar[]} Each bar before those that stand on it. */
  function readBars() {
    const groups = Array.from(byId("frames").children);
    const baseY = numberOf(groups[0].children[1], "y");
    return groups.map((group) => {
      const [title, rect, text = null] = Array.from(group.children);
      const tooltip = title.textContent ?? "";
      const y = numberOf(rect, "y");
      return {
        group,
        rect,
        text,
        tooltip,
        name: tooltip.slice(0, tooltip.lastIndexOf(" (")),
        start: numberOf(rect, "fg:x"),
        weight: numberOf(rect, "fg:w"),
        y,
        row: Math.abs(y - baseY) / ROW_HEIGHT,
      };
    });
  }

  /** @type {(parent: Element, tag: string) => Element} */
  function addElement(parent, tag) {
    return parent.appendChild(document.createElementNS(root.namespaceURI, tag));
  }

  /** @type {(id: string, text: string, action?: () => void) => Element} */
  function addButton(id, text, action) {
    addElement(byId("buttons"), "tspan").textContent = "\u2003";
    const button = addElement(byId("buttons"), "tspan");
    button.id = id;
    button.textContent = text;
    if (action) {
      button.classList.add("button");
      button.addEventListener("click", action);
    }
    return button;
  }

  /** @type {(inner: Bar, outer: Bar) => boolean} */
  function isWithin(inner, outer) {
    const startsWithin = inner.start >= outer.start && inner.start < outer.start + outer.weight;
    return startsWithin && inner.row >= outer.row;
  }

  /** The room between the margins, in pixels. */
  function span() {
    const isFluid = root.hasAttribute("data-fluid");
    return (isFluid ? root.getBoundingClientRect().width : numberOf(root, "width")) - 2 * MARGIN;
  }

  function draw() {
    // The height comes first, since a scroll bar takes from the width.
    fitRows();
    const pixels = span();
    const scale = pixels / zoomed.weight;
    for (const bar of bars) {
      const isCallee = isWithin(bar, zoomed);
      const isCaller = !isCallee && isWithin(zoomed, bar);
      show(bar.group, isCallee || isCaller);
      bar.group.classList.toggle("caller", isCaller);
      if (isCaller) place(bar, 0, pixels);
      if (isCallee) place(bar, (bar.start - zoomed.start) * scale, bar.weight * scale);
    }
    drawAxis(pixels);
    byId("window").setAttribute("width", String(pixels));
    byId("buttons").setAttribute("x", String(MARGIN + pixels));
    show(buttons.unzoom, zoomed !== bars[0]);
    show(buttons.allRows, rowCount > numberOf(root, "data-rows"));
  }

  /** @type {(bar: Bar, x: number, room: number) => void} */
  function place(bar, x, room) {
    const width = room - Math.min(room / 4, 1);
    bar.rect.setAttribute("x", x.toFixed(2));
    bar.rect.setAttribute("width", width.toFixed(2));
    const columns = Math.floor((width - TEXT_INDENT - 1) / CHARACTER_WIDTH);
    if (columns < FEWEST_COLUMNS && !bar.text) return;
    const caption = bar.group.getAttribute("data-caption") ?? bar.name;
    const bare = bar.group.getAttribute("data-bare") ?? caption;
    const fitting =
      [caption, bare].find((text) => cutTo(text, columns) === text) ??
      cutTo(bare.replace(/^_+/, ""), columns);
    bar.text ??= addElement(bar.group, "text");
    bar.text.textContent = columns < FEWEST_COLUMNS ? "" : fitting;
    bar.text.setAttribute("x", (x + TEXT_INDENT).toFixed(1));
    bar.text.setAttribute("y", String(bar.y + 12));
  }

  /** @type {(text: string, columns: number) => string} */
  function cutTo(text, columns) {
    let used = 0;
    let kept = "";
    for (const character of text) {
      used += WIDE.test(character) ? 2 : 1;
      if (used > columns) return `${kept}…`;
      if (used < columns) kept += character;
    }
    return text;
  }

  /** The rows that hold a fair part of the zoomed bar, and never fewer than at first. */
  function wantedRows() {
    const weights = new Array(rowCount).fill(0);
    for (const bar of bars) if (isWithin(bar, zoomed)) weights[bar.row] += bar.weight;
    const hot = weights.findLastIndex((weight) => weight >= THIN_ROW * zoomed.weight) + 1;
    const all = weights.findLastIndex((weight) => weight > 0) + 1;
    const shown = showsAllRows || all - hot < FEWEST_HIDDEN ? all : hot;
    return Math.max(shown, numberOf(root, "data-rows"));
  }

  function fitRows() {
    const rows = wantedRows();
    const height = rows * ROW_HEIGHT + (rows < rowCount ? STUB_HEIGHT : 0);
    const growth = height - numberOf(byId("window"), "height");
    byId("window").setAttribute("height", String(height));
    root.setAttribute("height", String(numberOf(root, "height") + growth));
    const deeper = document.getElementById("deeper");
    if (deeper) show(deeper, zoomed === bars[0] && !showsAllRows);
    if (growsDown) return;
    // New rows go on top, so the page scrolls to keep the others in their place.
    byId("frames").setAttribute("transform", `translate(0 ${height - firstHeight})`);
    window.scrollBy(0, growth);
  }

  /** @param {number} pixels */
  function drawAxis(pixels) {
    const ticks = Array.from(document.querySelectorAll("#axis > g"), (group) => ({
      group,
      number: numberOf(group, "data-number"),
      x: ((numberOf(group, "data-place") - zoomed.start) * pixels) / zoomed.weight,
    }));
    const inView = ticks.filter(({ x, number }) => x >= 0 && x <= pixels && number !== 0);
    const stride = roundStride(inView, Math.max(1, Math.floor(pixels / TICK_PIXELS)));
    let freeFrom = 0;
    for (const { group, number, x } of ticks) {
      const isShown = number % stride === 0 && x >= freeFrom && x + TICK_PIXELS * 0.7 <= pixels;
      show(group, isShown);
      group.setAttribute("transform", `translate(${x.toFixed(1)})`);
      if (isShown) freeFrom = x + TICK_PIXELS * 0.7;
    }
  }

  /**
   * The smallest of 1, 2, 5, 10 and so on whose multiples are few enough.
   * @type {(ticks: {number: number}[], most: number) => number}
   */
  function roundStride(ticks, most) {
    for (let power = 1; ; power *= 10) {
      for (const stride of [power, 2 * power, 5 * power]) {
        if (ticks.filter(({ number }) => number % stride === 0).length <= most) return stride;
      }
    }
  }

  /** @param {Bar} bar */
  function zoomTo(bar) {
    zoomed = bar;
    draw();
  }

  function toggleAllRows() {
    showsAllRows = !showsAllRows;
    buttons.allRows.textContent = showsAllRows ? "Hot rows" : "All rows";
    draw();
  }

  function askForPattern() {
    const answer = window.prompt("Mark the names that match this regular expression:", pattern);
    if (answer !== null) search(answer);
  }

  /**
   * Text that is no regular expression, such as `Vec<(`, is looked for as it is.
   * @type {(text: string) => (name: string) => boolean}
   */
  function matcher(text) {
    try {
      const expression = new RegExp(text, text === text.toLowerCase() ? "i" : "");
      return (name) => expression.test(name);
    } catch {
      return (name) => name.includes(text);
    }
  }

  /** @param {string} text Empty to clear the marks. */
  function search(text) {
    pattern = text;
    const matches = matcher(text);
    let matched = 0;
    let countedUpTo = 0;
    for (const bar of bars.slice(1)) {
      const isMatch = text !== "" && matches(bar.name);
      bar.group.classList.toggle("match", isMatch);
      // A match that stands on another is counted already.
      if (isMatch && bar.start >= countedUpTo) {
        matched += bar.weight;
        countedUpTo = bar.start + bar.weight;
      }
    }
    const percent = ((100 * matched) / bars[0].weight).toFixed(1);
    buttons.matched.textContent = text === "" ? "" : `${percent}% matches`;
  }

  /** @param {Event} event */
  function barAt(event) {
    const group = /** @type {Element} */ (event.target).closest("#frames > g");
    return group ? barsByGroup.get(group) : undefined;
  }

  /** @param {Bar | undefined} bar */
  function describe(bar) {
    show(byId("legend"), !bar);
    if (!bar) return void (byId("details").textContent = "");
    const cost = bar.tooltip.slice(bar.name.length);
    const room = span() - byId("buttons").getBoundingClientRect().width;
    const columns = Math.floor(room / CHARACTER_WIDTH) - cost.length;
    byId("details").textContent = cutTo(bar.name, columns) + cost;
  }

  root.addEventListener("mouseover", (event) => describe(barAt(event)));
  root.addEventListener("click", (event) => {
    const bar = barAt(event);
    if (bar) zoomTo(bar);
  });
  window.addEventListener("keydown", (event) => {
    if (event.key === "F3" || (event.key === "f" && (event.ctrlKey || event.metaKey))) {
      event.preventDefault();
      askForPattern();
    } else if (event.key === "Escape") {
      search("");
      zoomTo(bars[0]);
    }
  });
  root.removeAttribute("viewBox");
  if (root.hasAttribute("data-fluid")) {
    root.setAttribute("width", "100%");
    window.addEventListener("resize", draw);
  }
  draw();
})();
