// Runs the linters, then every viewer on every case. `run` starts it in the project's root.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { closeBrowser } from "./browser.mjs";
import { checkCallgrindAnnotate } from "./callgrind-annotate.mjs";
import { CASES } from "./cases.mjs";
import { checkKCachegrind } from "./kcachegrind.mjs";
import { checkOtlp } from "./otlp.mjs";
import { checkPprof } from "./pprof.mjs";
import { checkPprofCopy } from "./pprof-copy.mjs";
import { Subject } from "./profconv.mjs";
import { checkSpeedscopeApp, checkSpeedscopeSchema } from "./speedscope.mjs";
import { checkSvg } from "./svg.mjs";
import { TOOLS, output } from "./tools.mjs";

const SCRIPTS = ["tests/viewers/run", ".ci/run", "tests/install", "fuzz/run"];
const VIEWERS = {
  callgrind_annotate: checkCallgrindAnnotate,
  pprof: checkPprof,
  OpenTelemetry: checkOtlp,
  KCachegrind: checkKCachegrind,
  "speedscope schema": checkSpeedscopeSchema,
  "speedscope app": checkSpeedscopeApp,
  "SVG in Chromium": checkSvg,
};

let [passed, failed] = [0, 0];

async function check(name, body) {
  try {
    await body();
    passed++;
    console.log(`ok     ${name}`);
  } catch (error) {
    failed++;
    console.log(`FAILED ${name}\n${error.message.trim().replace(/^/gm, "       ")}`);
  }
}

const prettier = join(TOOLS, "node_modules/.bin/prettier");
await check("prettier", () => output(prettier, ["--check", "tests/viewers"]));
const eslint = join(TOOLS, "node_modules/.bin/eslint");
const eslintOptions = ["--config", "tests/viewers/eslint.config.mjs"];
await check("eslint", () => output(eslint, [...eslintOptions, "tests/viewers", "examples"]));
await check("pyflakes", () => output("pyflakes3", ["examples", "tests/viewers"]));
for (const script of SCRIPTS) {
  await check(`shellcheck: ${script}`, () => output("shellcheck", [script]));
}

const outputs = join(TOOLS, "outputs");
rmSync(outputs, { recursive: true, force: true });
for (const entry of CASES) {
  const subject = new Subject(process.argv[2], entry, join(outputs, entry.name));
  for (const [viewer, body] of Object.entries(VIEWERS)) {
    await check(`${viewer}: ${entry.name}`, () => body(subject));
  }
}
await check("pprof: a copy loses nothing", () =>
  checkPprofCopy(process.argv[2], "golden/pprof/go-cpu.pb", join(outputs, "copy.pb.gz")),
);
await closeBrowser();

console.log(`viewers: ${passed} passed, ${failed} failed`);
process.exitCode = failed === 0 ? 0 : 1;
