// The JSON passes speedscope's schema, and its app shows the hottest function of each thread.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { withPage } from "./browser.mjs";
import { requireTool } from "./tools.mjs";

const RELEASE = "speedscope/dist/release";
const FILE_NAME = "profile.speedscope.json";

export function checkSpeedscopeSchema(subject) {
  const Ajv = requireTool("ajv");
  const ajv = new Ajv({ strict: false });
  const schema = requireTool(`${RELEASE}/file-format-schema.json`);
  const document = JSON.parse(readFileSync(subject.write(FILE_NAME), "utf8"));
  assert(ajv.validate(schema, document), ajv.errorsText());
}

export async function checkSpeedscopeApp(subject) {
  const file = subject.write(FILE_NAME);
  const { profiles, activeProfileIndex } = JSON.parse(readFileSync(file, "utf8"));
  await withPage(requireTool.resolve(`${RELEASE}/index.html`), async (page) => {
    await page.setInputFiles("input[type=file]", file);
    await page.getByText("Sandwich").click();
    await page.getByText("Symbol Name").waitFor();
    for (let at = activeProfileIndex; at > 0; at--) await page.keyboard.press("p");
    for (const [at, { profconvThread }] of profiles.entries()) {
      const several = profiles.length > 1;
      if (several) await page.getByText(`(${at + 1}/${profiles.length})`).waitFor();
      const thread = several ? ["--thread", `^${profconvThread.tid}$`] : [];
      await checkFirstRow(page, subject.hottest(...thread));
      await page.keyboard.press("n");
    }
  });
}

/** Speedscope shows a trace's threads one at a time, and hides V8's idle samples. */
export async function checkSpeedscopeImport(subject, fileName) {
  const options = [...subject.oneThread, "--no-idle"];
  const file = subject.write(fileName, ...options);
  await withPage(requireTool.resolve(`${RELEASE}/index.html`), async (page) => {
    await page.setInputFiles("input[type=file]", file);
    await page.getByText("Sandwich").click();
    await page.getByText("Symbol Name").waitFor();
    await checkFirstRow(page, subject.hottest(...options), (name) => name.split(" (")[0]);
  });
}

/** The Sandwich table starts out sorted by self cost. */
async function checkFirstRow(page, hottest, bare = (name) => name) {
  const row = page.locator("tr:has(td):visible").first();
  await row.waitFor();
  const [, self, name] = await row.locator("td").allTextContents();
  assert(bare(name) === bare(hottest.name), `the hottest function is ${name}, not ${hottest.name}`);
  // It rounds to whole percents, and has ">99%" for the last of them.
  const percent = Number(self.match(/([\d.]+)%/)[1]);
  assert(Math.abs(percent - hottest.self) < 1, `${name} has ${self}, not ${hottest.self}%`);
}
