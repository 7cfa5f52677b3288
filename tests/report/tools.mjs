// The packages that `run` installed, and the two browsers, kept off the network.

import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

export const TOOLS = fileURLToPath(new URL("../../target/report/", import.meta.url));
export const requireTool = createRequire(TOOLS);

const CHROMIUM_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-component-update",
  "--host-resolver-rules=MAP * ~NOTFOUND",
  // Chromium refuses to start its sandbox as root.
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

/** @param {string} program */
function pathOf(program) {
  return execFileSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" }).trim();
}

/** @param {"chromium" | "firefox"} name */
export function launch(name) {
  const puppeteer = requireTool("puppeteer-core");
  if (name === "chromium") {
    return puppeteer.launch({ executablePath: pathOf("chromium"), args: CHROMIUM_FLAGS });
  }
  return puppeteer.launch({
    browser: "firefox",
    executablePath: pathOf("firefox-esr"),
    extraPrefsFirefox: { "network.dns.disabled": true },
  });
}
