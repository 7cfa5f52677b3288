// The timeline: activity by thread, over which a drag chooses a range of time.

import { activityOf, lanesOf, timeSpan } from "./activity.js";
import { grouped, instant } from "./amounts.js";
import { byId, element, fill, freshContext } from "./dom.js";
import { whenChanged } from "./memo.js";
import { CATEGORIES } from "./palette.js";
import { formatIds } from "./view.js";

/** @import { Lane } from "./activity.js" */
/** @import { TimelineData } from "./data.js" */
/** @import { Figures } from "./figures.js" */
/** @import { Palette } from "./palette.js" */
/** @import { Report } from "./report.js" */
/** @import { ViewHistory } from "./view.js" */

const AXIS_HEIGHT = 18;
/** A pointer that moves fewer pixels than this has clicked, which clears the range. */
const LEAST_DRAG = 3;

export class Timeline {
  #track = byId("track");
  #views;
  #timeline;
  #lanes;
  #span;
  #laneHeight;
  /** @type {{figures: Figures, palette: Palette} | undefined} */
  #shown;

  /**
   * @param {ViewHistory} views
   * @param {Report} report
   * @param {TimelineData} timeline
   */
  constructor(views, report, timeline) {
    this.#views = views;
    this.#timeline = timeline;
    this.#lanes = lanesOf(report);
    this.#span = timeSpan(report, timeline);
    this.#laneHeight = Math.max(18, Math.floor(40 / this.#lanes.length));
    byId("timeline").hidden = false;
    byId("lanes").hidden = report.data.threads.length < 2;
    byId("lanes").style.gridAutoRows = `${this.#laneHeight}px`;
    fill(byId("lanes"), ...this.#lanes.map((lane) => this.#laneButton(report, lane)));
    this.#track.addEventListener("pointerdown", (event) => this.#drag(event));
    this.#track.addEventListener("keydown", (event) => this.#press(event));
    new ResizeObserver(() => this.#shown && this.show(this.#shown)).observe(this.#track);
  }

  /**
   * @param {Report} report
   * @param {Lane} lane
   */
  #laneButton(report, lane) {
    const members = new Set(lane.threads);
    const threads = formatIds(report.data.threads.map((_, thread) => members.has(thread)));
    const onclick = () =>
      this.#views.go({ threads: this.#views.view.threads === threads ? "" : threads });
    return element("button", { title: `Show only ${lane.title}`, onclick }, lane.title);
  }

  /** @param {{figures: Figures, palette: Palette}} shown */
  show(shown) {
    const { range } = shown.figures.selection;
    this.#shown = shown;
    this.#paint(shown.figures, shown.palette, this.#track.clientWidth);
    this.#markRange(range);
    byId("clear-range").hidden = !range;
    fill(byId("clear-range"), range?.map((time) => this.#label(time)).join(" – "));
  }

  /** @param {number} time */
  #label(time) {
    return this.#timeline.clock === "order" ? `#${grouped(time)}` : instant(time, this.#span);
  }

  #paint = whenChanged(
    /** @type {(figures: Figures, palette: Palette, width: number) => void} */
    (figures, palette, width) => {
      const canvas = /** @type {HTMLCanvasElement} */ (byId("timeline-canvas"));
      const height = AXIS_HEIGHT + this.#lanes.length * this.#laneHeight;
      const context = freshContext(canvas, width, height);
      this.#paintAxis(context, palette, width, height);
      this.#paintLanes(context, figures, palette, width);
    },
  );

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Palette} palette
   * @param {number} width
   * @param {number} height
   */
  #paintAxis(context, palette, width, height) {
    const step = roundStep((this.#span * 80) / width);
    context.font = `10px ${palette.font}`;
    for (let time = 0; time < this.#span; time += step) {
      const x = Math.round((time * width) / this.#span);
      const label = this.#label(time);
      context.fillStyle = palette.rule;
      context.fillRect(x, 3, 1, height);
      context.fillStyle = palette.muted;
      if (x + context.measureText(label).width + 4 < width) context.fillText(label, x + 4, 8);
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Figures} figures
   * @param {Palette} palette
   * @param {number} width
   */
  #paintLanes(context, figures, palette, width) {
    const { tick } = this.#timeline;
    // A bin holds several samples and a whole number of ticks, or its height would be noise.
    const sampleCount = figures.report.measured.samples.stack.length;
    const wanted = Math.min(width / 3, Math.max(60, sampleCount / 8));
    const length = Math.ceil(this.#span / wanted / tick) * tick;
    const bins = { length, count: Math.ceil(this.#span / length) };
    const binWidth = (length * width) / this.#span;
    const colours = Object.keys(CATEGORIES).map((category) => palette.ofCategory(category));
    const activity = activityOf(figures, this.#timeline, this.#lanes, bins);
    const totals = activity.map((lane) =>
      lane[0].map((_, bin) => lane.reduce((sum, sums) => sum + sums[bin], 0)),
    );
    const full = usualPeak(totals);
    activity.forEach((lane, at) => {
      const isChosen = this.#lanes[at].threads.some((id) => figures.selection.hasThread[id]);
      byId("lanes").children[at].classList.toggle("left-out", !isChosen);
      context.globalAlpha = isChosen ? 1 : 0.25;
      context.fillStyle = palette.rule;
      context.fillRect(0, AXIS_HEIGHT + (at + 1) * this.#laneHeight - 1, width, 1);
      for (let bin = 0; bin < bins.count; bin++) {
        const left = onScreenPixel(bin * binWidth);
        const right = onScreenPixel((bin + 1) * binWidth);
        let top = AXIS_HEIGHT + (at + 1) * this.#laneHeight;
        const scale = (this.#laneHeight - 2) / Math.max(full, totals[at][bin]);
        lane.forEach((sums, category) => {
          if (sums[bin] === 0) return;
          top -= sums[bin] * scale;
          context.fillStyle = colours[category];
          context.fillRect(left, top, right - left, sums[bin] * scale);
        });
      }
    });
  }

  /** @param {number[] | undefined} range */
  #markRange(range) {
    const mark = byId("range");
    mark.hidden = !range;
    if (!range) return;
    mark.style.left = `${(100 * range[0]) / this.#span}%`;
    mark.style.width = `${(100 * (range[1] - range[0])) / this.#span}%`;
  }

  /**
   * Widens a range to round times. Those of a coarse timeline are the edges of its ticks, so that
   * the range's figures are exact.
   * @param {number} from
   * @param {number} to
   */
  #snapped(from, to) {
    const { isCoarse, tick } = this.#timeline;
    const pixel = Math.max(1, this.#span / this.#track.clientWidth);
    const step = isCoarse ? tick : 10 ** Math.floor(Math.log10(pixel));
    const start = Math.floor(Math.max(from, 0) / step) * step;
    return [start, Math.max(start + step, Math.ceil(Math.min(to, this.#span) / step) * step)];
  }

  /** @param {PointerEvent} down */
  #drag(down) {
    if (down.button !== 0) return;
    const track = this.#track;
    const { left, width } = track.getBoundingClientRect();
    /** @param {PointerEvent} event */
    const rangeTo = (event) => {
      if (Math.abs(event.clientX - down.clientX) < LEAST_DRAG) return undefined;
      const times = [down, event].map(({ clientX }) => ((clientX - left) * this.#span) / width);
      return this.#snapped(Math.min(...times), Math.max(...times));
    };
    track.setPointerCapture(down.pointerId);
    track.onpointermove = (event) => this.#markRange(rangeTo(event));
    track.onpointerup = (event) => this.#views.go({ range: rangeTo(event)?.join("-") ?? "" });
    track.onlostpointercapture = () => {
      track.onpointermove = null;
      track.onpointerup = null;
      this.#markRange(this.#shown?.figures.selection.range);
    };
  }

  /**
   * The arrow keys move the end of the range, and with Shift its start.
   * @param {KeyboardEvent} event
   */
  #press(event) {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction || event.altKey) return;
    event.preventDefault();
    const [from, to] = this.#shown?.figures.selection.range ?? [0, this.#span];
    const step = direction * Math.max(roundStep(this.#span / 50), this.#timeline.tick);
    const moved = event.shiftKey ? [from + step, to] : [from, to + step];
    if (moved[0] >= moved[1]) return;
    this.#views.amend({ range: this.#snapped(moved[0], moved[1]).join("-") });
  }
}

/**
 * The weight at which a bin has its lane's full height. The few above it are clipped, since one
 * long sample would flatten all the rest.
 * @param {Float64Array[]} totals By lane, then by bin.
 */
function usualPeak(totals) {
  const peaks = totals.map((lane) => {
    const busy = lane.filter((total) => total > 0).sort();
    return busy[Math.floor(busy.length * 0.95)] ?? 0;
  });
  return Math.max(...peaks);
}

/**
 * The first of 1, 2, 5, 10, 20 and so on that is no less than `least`.
 * @param {number} least
 */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return ([1, 2, 5].find((digit) => digit * power >= least) ?? 10) * power;
}

/**
 * Bars that meet within a pixel of the screen would show a seam.
 * @param {number} x
 */
function onScreenPixel(x) {
  return Math.round(x * devicePixelRatio) / devicePixelRatio;
}
