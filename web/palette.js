// The kinds of code that colours tell apart, and the colours of the canvases in both themes.

/** @import { FrameColumns } from "./data.js" */
/** @typedef {[hue: number, saturation: number, lightness: number]} Hsl */

/**
 * The user's own code is vivid and libraries are pale, however either was compiled.
 * @type {Record<string, {title: string, light: Hsl, dark: Hsl}>}
 */
export const CATEGORIES = {
  own: { title: "Own code", light: [32, 96, 68], dark: [26, 68, 40] },
  ownInlined: { title: "Own, inlined", light: [50, 90, 66], dark: [46, 72, 30] },
  ownJit: { title: "Own, JIT", light: [112, 52, 66], dark: [130, 48, 30] },
  library: { title: "Library", light: [214, 48, 83], dark: [216, 30, 36] },
  libraryInlined: { title: "Library, inlined", light: [186, 38, 82], dark: [190, 28, 29] },
  libraryJit: { title: "Library, JIT", light: [112, 22, 84], dark: [130, 12, 29] },
  kernel: { title: "Kernel", light: [262, 68, 83], dark: [260, 34, 47] },
  gc: { title: "GC", light: [346, 84, 80], dark: [344, 46, 41] },
  idle: { title: "Idle", light: [220, 8, 91], dark: [220, 6, 21] },
};

/**
 * @param {FrameColumns} frames
 * @param {number} frame
 * @returns {string} A key of `CATEGORIES`.
 */
export function categoryOf(frames, frame) {
  const kind = frames.kind[frame];
  if (kind !== "ordinary" && kind !== "jit") return kind;
  const isOwn = frames.ownCode[frame];
  if (frames.inlined[frame]) return isOwn ? "ownInlined" : "libraryInlined";
  if (kind === "jit") return isOwn ? "ownJit" : "libraryJit";
  return isOwn ? "own" : "library";
}

/** Red and blue stay apart in every common kind of colour blindness. */
const CHANGE_COLOURS = {
  light: { same: [228, 230, 235], more: [244, 112, 88], less: [84, 158, 236] },
  dark: { same: [54, 59, 69], more: [190, 62, 42], less: [34, 108, 196] },
};

/** The strength of colour that a change has if it is beyond noise. */
export const CERTAIN_CHANGE = 0.85;

export class Palette {
  /** @param {"light" | "dark"} theme It must be in force, since theme.css has some colours. */
  constructor(theme) {
    const style = getComputedStyle(document.documentElement);
    this.theme = theme;
    this.font = style.fontFamily;
    this.text = style.getPropertyValue("--text");
    this.muted = style.getPropertyValue("--muted");
    this.neutral = style.getPropertyValue("--neutral");
    this.rule = style.getPropertyValue("--rule");
    this.border = style.getPropertyValue("--border");
    this.match = style.getPropertyValue("--match");
  }

  /**
   * @param {string} category
   * @param {number} [fn] Varies the shade a little, so that neighbours differ.
   */
  ofCategory(category, fn) {
    const [hue, saturation, lightness] = CATEGORIES[category][this.theme];
    // Multiples of the golden ratio spread evenly over -0.5 to 0.5.
    const shift = fn === undefined ? 0 : ((fn * 0.618) % 1) - 0.5;
    return `hsl(${hue + shift * 7} ${saturation}% ${lightness + shift * 6}%)`;
  }

  /** @param {number} change From -1 for what was removed to 1 for what was added. */
  ofChange(change) {
    const { same, more, less } = CHANGE_COLOURS[this.theme];
    const far = change > 0 ? more : less;
    const strength = Math.abs(change) ** 0.75;
    return `rgb(${same.map((near, at) => near + (far[at] - near) * strength).join(" ")})`;
  }
}
