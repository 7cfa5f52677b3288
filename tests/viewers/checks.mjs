// Every check: the linters, each viewer on each case, and those that have an input of their own.

import { join } from "node:path";
import { checkCallgrindAnnotate } from "./callgrind-annotate.mjs";
import { CASES } from "./cases.mjs";
import { checkCsvCells, checkCsvFigures } from "./csv.mjs";
import { checkDevTools } from "./devtools.mjs";
import { checkDot, checkDotDifference } from "./dot.mjs";
import { checkFirefox } from "./firefox.mjs";
import { checkKCachegrind } from "./kcachegrind.mjs";
import { LINTERS } from "./lint.mjs";
import { checkOtlp } from "./otlp.mjs";
import { checkPprof } from "./pprof.mjs";
import { checkPprofCopy } from "./pprof-copy.mjs";
import { checkPprofTags } from "./pprof-tags.mjs";
import { Subject } from "./profconv.mjs";
import { checkSpeedscopeApp, checkSpeedscopeImport, checkSpeedscopeSchema } from "./speedscope.mjs";
import { checkSvg } from "./svg.mjs";
import { TOOLS } from "./tools.mjs";
import { checkCpuProfileModel, checkTraceEngine } from "./trace-engine.mjs";

/** @typedef {{name: string, run: () => unknown}} Check */

export const OUTPUTS = join(TOOLS, "outputs");
const GO_PROFILE = "golden/pprof/go-cpu.pb";

/** The slowest come first, so that the threads end together. */
const VIEWERS = {
  pprof: checkPprof,
  "Firefox Profiler": checkFirefox,
  KCachegrind: checkKCachegrind,
  "speedscope app": checkSpeedscopeApp,
  "speedscope app, trace-event": (subject) => checkSpeedscopeImport(subject, "profile.trace.json"),
  "speedscope app, cpuprofile": (subject) => checkSpeedscopeImport(subject, "profile.cpuprofile"),
  "SVG in Chromium": checkSvg,
  "DevTools' trace engine": checkTraceEngine,
  "DevTools' CPU profile model": checkCpuProfileModel,
  callgrind_annotate: checkCallgrindAnnotate,
  Graphviz: checkDot,
  OpenTelemetry: checkOtlp,
  "Python's csv": checkCsvFigures,
  "speedscope schema": checkSpeedscopeSchema,
};

/**
 * The checks of one group share a viewer, and must run one after another.
 * @param {string} binary
 * @returns {Check[][]}
 */
export function groupsOfChecks(binary) {
  const onCases = Object.entries(VIEWERS).map(([viewer, check]) =>
    CASES.map((entry) => {
      const folder = join(OUTPUTS, viewer.replace(/\W+/g, "-"), entry.name);
      return {
        name: `${viewer}: ${entry.name}`,
        run: () => check(new Subject(binary, entry, folder)),
      };
    }),
  );
  const others = {
    "DevTools: the self times of a fresh recording": () =>
      checkDevTools(binary, join(OUTPUTS, "busy-page.json")),
    "LibreOffice: names stay text": () => checkCsvCells(binary, join(OUTPUTS, "cells")),
    "pprof: a copy loses nothing": () =>
      checkPprofCopy(binary, GO_PROFILE, join(OUTPUTS, "copy.pb.gz")),
    "pprof: labels have the same figures": () => checkPprofTags(binary, GO_PROFILE),
    "Graphviz: a difference": () => checkDotDifference(binary, join(OUTPUTS, "difference.dot")),
  };
  return [
    ...onCases,
    ...Object.entries(LINTERS).map(([name, run]) => [{ name: `lint: ${name}`, run }]),
    ...Object.entries(others).map(([name, run]) => [{ name, run }]),
  ];
}
