// Draws docs/report.png, the README's picture. Run it in the project's root, after `run`.
//
//   usage: node tests/report/picture.mjs BINARY

import { Profconv } from "./profconv.mjs";
import { Tab } from "./tab.mjs";
import { launch } from "./tools.mjs";

const report = new Profconv(process.argv[2]).report("examples/orders.cpuprofile");
const browser = await launch("chromium");
const tab = new Tab(await browser.newPage());
await tab.open(report, { width: 1200, height: 830, deviceScaleFactor: 1.5 });
await tab.select("renderLine");
await tab.pointAt(9, 0.62);
await tab.page.screenshot({ path: "docs/report.png" });
await browser.close();
