// Making and finding elements. Text is only ever added as text, so no name can become markup.

/** @typedef {Node | string | false | undefined} Child What is false or undefined is left out. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">>} properties
 * @param {Child[]} children
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(/** @type {HTMLElement} */ (made), /** @type {object} */ (properties));
  fill(made, ...children);
  return made;
}

/**
 * @param {string} className
 * @param {Child[]} children
 */
export function span(className, ...children) {
  return element("span", { className }, ...children);
}

/**
 * Replaces all that an element holds.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

/**
 * An element of `page.html`.
 * @param {string} id
 */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Clears a canvas and gives it a pixel for each of the screen's. Drawing is in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function freshContext(canvas, width, height) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.textBaseline = "middle";
  return context;
}
