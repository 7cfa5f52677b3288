// The binary under test: the reports that it writes, and the figures that it prints.

import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { TOOLS } from "./tools.mjs";

const OUTPUTS = join(TOOLS, "outputs");

export class Profconv {
  #binary;
  #fileCount = 0;

  /** @param {string} binary */
  constructor(binary) {
    this.#binary = binary;
    rmSync(OUTPUTS, { recursive: true, force: true });
    mkdirSync(OUTPUTS, { recursive: true });
  }

  /** @param {string[]} args */
  text(...args) {
    const options = { encoding: "utf8", maxBuffer: 1 << 28, stdio: "pipe" };
    return execFileSync(this.#binary, args, options);
  }

  /**
   * A report of every function, with costs as BigInt, since a double would round those above 2^53.
   * @param {string[]} args
   */
  json(...args) {
    const text = this.text(...args, "--json", "--limit", "0");
    const marked = text.replace(/"(?:[^"\\]|\\.)*"|(?<![\d.])(-?\d+)(?![\d.])/g, (all, digits) =>
      digits ? `"#${digits}"` : all,
    );
    return JSON.parse(marked, (_, value) =>
      typeof value === "string" && /^#-?\d+$/.test(value) ? BigInt(value.slice(1)) : value,
    );
  }

  /**
   * Writes a report, and gives its path.
   * @param {string[]} args
   */
  report(...args) {
    const path = join(OUTPUTS, `${this.#fileCount++}.html`);
    this.text(...args, "--output", path);
    return path;
  }

  /**
   * Saves a file, and gives its path.
   * @param {string} name
   * @param {string | Buffer} content
   */
  save(name, content) {
    const path = this.path(name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  /** @param {string} name */
  path(name) {
    return join(OUTPUTS, name);
  }
}
