// What the reader has chosen to see. It lives in the URL's fragment, so that a link, a reload and
// the Back button all work.

/** Every field is text, as in the fragment, and is empty for the default. */
const DEFAULT_VIEW = {
  /** The name of a metric. */
  metric: "",
  /** A set of thread ids, as `formatIds` writes it. */
  threads: "",
  /** A set of values for each label key, separated by `_`. */
  labels: "",
  /** `FROM-TO`, in nanoseconds since the first sample. */
  range: "",
  inverted: "",
  unfolded: "",
  /** The flame graph has the room of the tables too. */
  expanded: "",
  /** In a diff, `old` or `new` sizes the frames by one side. */
  widths: "",
  /** `STACK-DEPTH`: the frame that this stack has at this depth. */
  zoom: "",
  /** The id of the selected function. */
  fn: "",
  search: "",
  regex: "",
  /** A column of the table, after `-` for the opposite order. */
  sort: "",
  theme: "",
};

/** @typedef {typeof DEFAULT_VIEW} View */

/** @returns {View} */
function viewInFragment() {
  const fields = new URLSearchParams(location.hash.slice(1));
  return { ...DEFAULT_VIEW, ...Object.fromEntries(fields) };
}

export class ViewHistory {
  view = viewInFragment();
  #show;

  /** @param {() => void} show Called after every change of view. */
  constructor(show) {
    this.#show = show;
    addEventListener("popstate", () => {
      this.view = viewInFragment();
      show();
    });
  }

  /**
   * Changes the view, as a step that the Back button undoes.
   * @param {Partial<View>} change
   */
  go(change) {
    this.#change(change, "pushState");
  }

  /**
   * Changes the view without adding a step, as while typing.
   * @param {Partial<View>} change
   */
  amend(change) {
    this.#change(change, "replaceState");
  }

  /**
   * @param {Partial<View>} change
   * @param {"pushState" | "replaceState"} record
   */
  #change(change, record) {
    const before = fragmentOf(this.view);
    this.view = { ...this.view, ...change };
    const fragment = fragmentOf(this.view);
    if (fragment === before) return;
    history[record](null, "", location.href.split("#")[0] + fragment);
    this.#show();
  }
}

/** @param {View} view */
function fragmentOf(view) {
  return `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value !== ""))}`;
}

/**
 * The opposite of a field that is on or off.
 * @param {string} flag
 */
export function toggled(flag) {
  return flag ? "" : "1";
}

/**
 * Reads a field of the form `A-B`.
 * @param {string} text
 * @returns {[number, number] | undefined}
 */
export function parsePair(text) {
  const match = /^(\d+)-(\d+)$/.exec(text);
  return match ? [Number(match[1]), Number(match[2])] : undefined;
}

/**
 * Writes a set of ids as runs, such as `0-3.7`. The whole set is empty text.
 * @param {boolean[]} isChosen
 */
export function formatIds(isChosen) {
  if (isChosen.every(Boolean)) return "";
  const runs = [];
  for (let first = isChosen.indexOf(true); first >= 0;) {
    let last = first;
    while (isChosen[last + 1]) last++;
    runs.push(first === last ? first : `${first}-${last}`);
    first = isChosen.indexOf(true, last + 1);
  }
  return runs.join(".") || "none";
}

/**
 * @param {string | undefined} text
 * @param {number} count
 * @returns {boolean[]}
 */
export function parseIds(text, count) {
  const isChosen = new Array(count).fill(!text);
  for (const [, first, last] of (text ?? "").matchAll(/(\d+)(?:-(\d+))?/g)) {
    isChosen.fill(true, Number(first), Number(last ?? first) + 1);
  }
  return isChosen;
}
