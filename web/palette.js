// The kinds of code that colours tell apart, and the colours of the canvases in both themes.

/** @import { FrameColumns } from "./data.js" */
/** @typedef {[hue: number, saturation: number, lightness: number]} Hsl */

/** @type {Record<string, {title: string, light: Hsl, dark: Hsl}>} */
export const CATEGORIES = {
  own: { title: "Own code", light: [35, 96, 69], dark: [28, 66, 39] },
  library: { title: "Library", light: [214, 42, 83], dark: [216, 28, 37] },
  jit: { title: "JIT", light: [128, 46, 67], dark: [138, 44, 31] },
  jitLibrary: { title: "JIT library", light: [112, 26, 83], dark: [130, 14, 29] },
  inlined: { title: "Inlined", light: [182, 52, 73], dark: [186, 52, 29] },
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
  if (frames.inlined[frame]) return "inlined";
  if (kind === "jit") return frames.ownCode[frame] ? "jit" : "jitLibrary";
  return frames.ownCode[frame] ? "own" : "library";
}

/** Red and blue stay apart in every common kind of colour blindness. */
const CHANGE_COLOURS = {
  light: { same: [228, 230, 235], more: [244, 112, 88], less: [84, 158, 236] },
  dark: { same: [54, 59, 69], more: [190, 62, 42], less: [34, 108, 196] },
};

/** The strength of colour that a change has if it is beyond noise. */
export const CERTAIN_CHANGE = 0.85;

export class Palette {
  /** @param {"light" | "dark"} theme It must be in force, since style.css has some colours. */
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
