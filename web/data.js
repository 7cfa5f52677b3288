// The data that a report embeds: JSON, compressed with gzip, in base64. `formats/html.md` describes
// it, and `src/formats/html/schema.rs` writes it.

/** @typedef {number | string} Integer Text where a JSON number would lose digits. */
/** @typedef {"count" | "bytes" | "nanoseconds" | "microseconds" | "milliseconds"} Unit */
/** @typedef {{name: string, unit: Unit, measure: string}} Metric */

/**
 * @typedef {object} FunctionColumns
 * @property {string[]} name
 * @property {string[]} shortName Empty where the name is short already.
 * @property {string[]} briefName Empty where it is the short name.
 * @property {string[]} bareName Empty where it is the brief name.
 * @property {number[]} file An index into the paths, as is `module`.
 * @property {number[]} module
 * @property {number[]} line Zero if unknown, as is `column`.
 * @property {number[]} column
 * @property {("native" | "script" | "asWritten")[]} origin
 */

/**
 * @typedef {object} FrameColumns
 * @property {number[]} function
 * @property {number[]} file The file that the running line is in.
 * @property {number[]} line
 * @property {("ordinary" | "kernel" | "jit" | "gc" | "idle")[]} kind
 * @property {boolean[]} inlined
 * @property {boolean[]} ownCode
 */

/**
 * @typedef {object} SampleColumns A `...Step` is the difference from the entry before.
 * @property {number[]} stackStep
 * @property {number[]} thread
 * @property {number[]} labelSet
 * @property {number[]} tickStep Empty if there is no timeline.
 * @property {{sampleStep: number[], value: Integer[]}[]} metrics The values that are not zero.
 */

/**
 * @typedef {object} TreeData
 * @property {FrameColumns} frames
 * @property {{returns: number[], frame: number[]}} stacks In depth-first order: each is the one
 *   before, less `returns` frames, plus `frame`.
 * @property {SampleColumns} samples
 */

/**
 * @typedef {object} GraphData Figures that the input gave without stacks.
 * @property {[frame: number, metric: number, cost: Integer][]} own
 * @property {[fn: number, metric: number, cost: Integer][]} inclusive
 * @property {[site: number, callee: number, metric: number, cost: Integer, again: boolean][]} calls
 *   As the input gave them. Under recursion, their costs overlap.
 * @property {Edge[]} edges The calls as `top --function` shows them.
 * @property {number[]} recursiveSites The frames whose calls may lead back to them.
 */

/**
 * @typedef {[caller: number, callee: number, metric: number, cost: Integer | null,
 *   isRecursive: boolean]} Edge
 */

/**
 * @typedef {object} Comparison
 * @property {number} before The metric that is the old side.
 * @property {number} after
 * @property {string} metric The name of what both measure.
 * @property {string} [verdict] What a gate found.
 * @property {number[]} [beyondNoise] The functions that changed by more than noise, if it is known.
 */

/**
 * @typedef {object} Source Some lines of a file, by number.
 * @property {number} file
 * @property {number[]} [functions] Where the profile names no file, those that it is the source of.
 * @property {Record<string, string>} lines
 */

/**
 * @typedef {object} TimelineData
 * @property {"instants" | "intervals" | "order"} clock What a sample's time means.
 * @property {boolean} isCoarse The samples of each tick are summed, so a range cannot cut one.
 * @property {number} tick The length of a tick in nanoseconds, or in samples for "order".
 * @property {number} [lengthMetric] The metric that says how long an interval lasts.
 */

/**
 * @typedef {object} Data
 * @property {string} title
 * @property {string[]} formats
 * @property {{duration: Integer | null}} recording The duration is in nanoseconds.
 * @property {string[]} filters
 * @property {string[]} warnings
 * @property {string[]} notes
 * @property {Metric[]} metrics
 * @property {number} defaultMetric
 * @property {Comparison} [comparison]
 * @property {string[]} paths
 * @property {FunctionColumns} functions
 * @property {{label: string, group: string}[]} threads Threads of one name are a group.
 * @property {{key: string, value: string, unit?: string}[][]} labelSets
 * @property {TreeData} measured
 * @property {TreeData} [estimated] Stacks for the picture of a call graph.
 * @property {GraphData} graph
 * @property {TimelineData} [timeline]
 * @property {Source[]} sources
 */

/**
 * @param {string} base64
 * @returns {Promise<Data>}
 */
export function decodeData(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  const json = new Response(bytes).body?.pipeThrough(new DecompressionStream("gzip"));
  return new Response(json).json();
}

/**
 * Turns a column of steps into the values that they lead to.
 * @template {Int32Array | Float64Array} Values
 * @param {number[]} steps
 * @param {new (length: number) => Values} Column
 */
export function runningSums(steps, Column) {
  const sums = new Column(steps.length);
  let sum = 0;
  for (let at = 0; at < steps.length; at++) {
    sum += steps[at];
    sums[at] = sum;
  }
  return sums;
}
