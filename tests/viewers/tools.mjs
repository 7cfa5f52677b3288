// Reaching the programs and packages that `run` installed.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { resolve } from "node:path";

export const TOOLS = resolve("target/viewers");
export const requireTool = createRequire(`${TOOLS}/`);

/** A program's stdout. It has to succeed, and to leave stderr empty. */
export function output(program, args, options = {}) {
  const done = spawnSync(program, args, { encoding: "utf8", timeout: 300_000, ...options });
  if (done.error) throw done.error;
  assert(done.status === 0, `${program} ended with ${done.status}\n${done.stdout}${done.stderr}`);
  assert(done.stderr === "", `${program} wrote to stderr\n${done.stderr}`);
  return done.stdout;
}
