// Runs the linters, then every check in both browsers. `run` starts it in the project's root.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { FIGURE_CHECKS } from "./figures.mjs";
import { Profconv } from "./profconv.mjs";
import { Tab } from "./tab.mjs";
import { TOOLS, launch } from "./tools.mjs";
import { USE_CHECKS } from "./use.mjs";

const [binary, filter] = process.argv.slice(2);
const LINTERS = {
  prettier: ["--print-width", "100", "--check", "web", "tests/report"],
  eslint: ["--config", "tests/report/eslint.config.mjs", "web", "tests/report"],
  tsc: ["--project", "web"],
};
let passed = 0;
let failed = 0;

async function check(name, body) {
  if (!name.includes(filter)) return;
  try {
    await body();
    passed++;
    console.log(`ok     ${name}`);
  } catch (error) {
    failed++;
    const report = `${error.stack}\n${error.stdout ?? ""}`.trim();
    console.log(`FAILED ${name}\n${report.replace(/^/gm, "       ")}`);
  }
}

for (const [linter, args] of Object.entries(LINTERS)) {
  await check(linter, () => execFileSync(join(TOOLS, "node_modules/.bin", linter), args));
}

const profconv = new Profconv(binary);
for (const browserName of ["chromium", "firefox"]) {
  let browser;
  let tab;
  for (const [name, body] of Object.entries({ ...FIGURE_CHECKS, ...USE_CHECKS })) {
    await check(`${browserName}: ${name}`, async () => {
      browser ??= await launch(browserName);
      tab ??= new Tab(await browser.newPage());
      tab.faults.length = 0;
      await body(tab, profconv);
      if (tab.faults.length > 0) throw new Error(tab.faults.join("\n"));
    });
  }
  await browser?.close();
}

console.log(`report: ${passed} passed, ${failed} failed`);
process.exitCode = failed === 0 && passed > 0 ? 0 : 1;
