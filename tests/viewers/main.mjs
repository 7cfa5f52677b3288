// Runs the linters, then every viewer on every case. `run` starts it in the project's root.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { closeBrowser } from "./browser.mjs";
import { checkCallgrindAnnotate } from "./callgrind-annotate.mjs";
import { CASES } from "./cases.mjs";
import { checkDevTools } from "./devtools.mjs";
import { checkCsvCells, checkCsvFigures } from "./csv.mjs";
import { checkCpuProfileModel, checkTraceEngine } from "./trace-engine.mjs";
import { checkFirefox } from "./firefox.mjs";
import { checkKCachegrind } from "./kcachegrind.mjs";
import { checkOtlp } from "./otlp.mjs";
import { checkPprof } from "./pprof.mjs";
import { checkPprofCopy } from "./pprof-copy.mjs";
import { checkPprofTags } from "./pprof-tags.mjs";
import { Subject } from "./profconv.mjs";
import { checkSpeedscopeApp, checkSpeedscopeImport, checkSpeedscopeSchema } from "./speedscope.mjs";
import { checkSvg } from "./svg.mjs";
import { TOOLS, output } from "./tools.mjs";

const SCRIPTS = ["tests/viewers/run", ".ci/run", "tests/install", "fuzz/run"];
const FLAME_SCRIPT = "src/formats/svg/flame.js";
const VIEWERS = {
  callgrind_annotate: checkCallgrindAnnotate,
  pprof: checkPprof,
  OpenTelemetry: checkOtlp,
  "Python's csv": checkCsvFigures,
  KCachegrind: checkKCachegrind,
  "speedscope schema": checkSpeedscopeSchema,
  "speedscope app": checkSpeedscopeApp,
  "speedscope app, trace-event": (subject) => checkSpeedscopeImport(subject, "profile.trace.json"),
  "speedscope app, cpuprofile": (subject) => checkSpeedscopeImport(subject, "profile.cpuprofile"),
  "DevTools' trace engine": checkTraceEngine,
  "DevTools' CPU profile model": checkCpuProfileModel,
  "Firefox Profiler": checkFirefox,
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
const formatted = ["tests/viewers", FLAME_SCRIPT, "src/formats/svg/flame.css"];
const prettierOptions = ["--check", "--config", "tests/viewers/package.json"];
await check("prettier", () => output(prettier, [...prettierOptions, ...formatted]));
const eslint = join(TOOLS, "node_modules/.bin/eslint");
const eslintOptions = ["--config", "tests/viewers/eslint.config.mjs"];
const linted = ["tests/viewers", "examples", FLAME_SCRIPT];
await check("eslint", () => output(eslint, [...eslintOptions, ...linted]));
const tsc = join(TOOLS, "node_modules/.bin/tsc");
const tscOptions = ["--noEmit", "--allowJs", "--checkJs", "--strict", "--target", "es2023"];
await check("types of the flame graph's script", () => output(tsc, [...tscOptions, FLAME_SCRIPT]));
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
await check("DevTools: the self times of a fresh recording", () =>
  checkDevTools(process.argv[2], join(outputs, "busy-page.json")),
await check("pprof: labels have the same figures", () =>
  checkPprofTags(process.argv[2], "golden/pprof/go-cpu.pb"),
);
await check("LibreOffice: names stay text", () =>
  checkCsvCells(process.argv[2], join(outputs, "cells")),
);
await closeBrowser();

console.log(`viewers: ${passed} passed, ${failed} failed`);
process.exitCode = failed === 0 ? 0 : 1;
