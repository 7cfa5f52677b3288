// Headless Chromium, for local files only.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { output, requireTool } from "./tools.mjs";

const FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"];
let launched;

function launch() {
  return requireTool("playwright-core").chromium.launch({
    executablePath: output("sh", ["-c", "command -v chromium"]).trim(),
    args: FLAGS,
    // Chromium refuses to start its sandbox as root. For `false`, Playwright passes --no-sandbox.
    chromiumSandbox: process.getuid() !== 0,
  });
}

/** Opens a file for `use`. An alert, an error on the console or a remote request is a failure. */
export async function withPage(file, use) {
  const browser = await (launched ??= launch());
  const page = await browser.newPage({ offline: true, viewport: { width: 1400, height: 900 } });
  page.setDefaultTimeout(20_000);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("request", (request) => /^https?:/.test(request.url()) && errors.push(request.url()));
  page.on("dialog", (dialog) => {
    if (dialog.type() === "prompt") return;
    errors.push(`alert: ${dialog.message()}`);
    dialog.dismiss();
  });
  try {
    await page.goto(pathToFileURL(file).href);
    await use(page);
  } catch (error) {
    errors.push(error.message);
  }
  await page.close();
  assert(errors.length === 0, errors.join("\n"));
}

export async function closeBrowser() {
  const browser = await launched?.catch(() => undefined);
  await browser?.close();
}
