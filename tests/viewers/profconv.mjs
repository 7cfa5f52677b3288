// One case as profconv sees it: the files that it writes, and the figures that it reports.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { output } from "./tools.mjs";

export class Subject {
  #run;
  #directory;

  constructor(binary, { input, metric, flat = false, graph = false, thread }, directory) {
    const reading = [input, "--quiet", ...(metric ? ["--metric", metric] : [])];
    this.#run = (command, options) => output(binary, [...command, ...reading, ...options]);
    this.#directory = directory;
    this.flat = flat;
    this.hasStacks = !flat && !graph;
    this.oneThread = thread ? ["--thread", thread] : [];
  }

  /** Converts to the format that `name` stands for, and gives the file's path. */
  write(name, ...options) {
    mkdirSync(this.#directory, { recursive: true });
    const path = join(this.#directory, name);
    this.#run([], ["--output", path, ...options]);
    return path;
  }

  /** The report of every function, with the default metric first. */
  top(...options) {
    const report = JSON.parse(this.#run(["top"], ["--json", "--limit", "0", ...options]));
    const isDefault = (metric) => metric.name === report.default_metric;
    report.metrics.sort((a, b) => isDefault(b) - isDefault(a));
    return report;
  }

  /** The function with the highest self cost, and its costs as percentages. */
  hottest(...options) {
    const { metrics, functions } = this.top("--sort", "self", ...options);
    const [{ name, self, inclusive }] = functions;
    const percent = (costs) => (100 * costs[metrics[0].name]) / metrics[0].total;
    return { name, self: percent(self), inclusive: percent(this.flat ? self : inclusive) };
  }
}
