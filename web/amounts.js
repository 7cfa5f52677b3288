// Numbers as people read them, in the words and with the rounding of `profconv top`.

/** @import { Unit } from "./data.js" */
/** @typedef {[name: string, size: number][]} Scale Units, the largest first. */

/** @type {Scale} */
const TIME_SCALE = [
  ["s", 1e9],
  ["ms", 1e6],
  ["µs", 1e3],
  ["ns", 1],
];
/** @type {Scale} */
const SIZE_SCALE = [
  ["TiB", 2 ** 40],
  ["GiB", 2 ** 30],
  ["MiB", 2 ** 20],
  ["KiB", 2 ** 10],
  ["B", 1],
];

/** The size of each unit on its scale. */
export const UNIT_SIZES = {
  count: 1,
  bytes: 1,
  nanoseconds: 1,
  microseconds: 1e3,
  milliseconds: 1e6,
};

/** @param {bigint} value */
export function magnitudeOf(value) {
  return value < 0n ? -value : value;
}

/** @param {bigint | number} integer */
export function grouped(integer) {
  return String(integer).replace(/\B(?=(\d{3})+$)/g, ",");
}

/**
 * Such as "1 thread" or "1,200 threads".
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Rust rounds a tie to the even digit, where `toFixed` rounds it up. Only eighths can be ties.
 * @param {number} value
 */
function twoDecimals(value) {
  const isTie = Number.isInteger(value * 8) && !Number.isInteger(value * 4);
  return (isTie ? (2 * Math.round(value * 50)) / 100 : value).toFixed(2);
}

/**
 * A count with its digits grouped, or a time or a size in the largest unit that it fills.
 * @param {bigint} value
 * @param {Unit} unit
 */
export function readable(value, unit) {
  if (unit === "count") return grouped(value);
  const ownSize = UNIT_SIZES[unit];
  const scaled = Number(value) * ownSize;
  for (const [name, size] of unit === "bytes" ? SIZE_SCALE : TIME_SCALE) {
    if (size === ownSize) return `${value} ${name}`;
    if (Math.abs(scaled) >= size) return `${twoDecimals(scaled / size)} ${name}`;
  }
  return grouped(value);
}

/**
 * Every digit of a value, and its unit.
 * @param {bigint} value
 * @param {Unit} unit
 */
export function exact(value, unit) {
  return unit === "count" ? grouped(value) : `${grouped(value)} ${unit}`;
}

/**
 * @param {bigint} change
 * @param {Unit} unit
 */
export function signed(change, unit) {
  return (change > 0n ? "+" : "") + readable(change, unit);
}

/**
 * @param {bigint} part
 * @param {bigint} whole
 */
export function percent(part, whole) {
  return whole === 0n ? "-" : `${twoDecimals((Number(part) * 100) / Number(whole))}%`;
}

/**
 * A change as a share of the old value.
 * @param {bigint} before
 * @param {bigint} after
 */
export function growth(before, after) {
  return (after > before && before !== 0n ? "+" : "") + percent(after - before, before);
}

/**
 * A point on the time axis with all of its digits, in the unit that suits the axis.
 * @param {number} nanoseconds
 * @param {number} axisLength
 */
export function instant(nanoseconds, axisLength) {
  const [name, size] = TIME_SCALE.find(([, size]) => size <= axisLength) ?? ["ns", 1];
  return `${nanoseconds / size} ${name}`;
}
