// KCachegrind loads the callgrind file without a parse error.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { basename, dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { output } from "./tools.mjs";

export async function checkKCachegrind(subject) {
  const file = subject.write("callgrind.out.window");
  const settings = join(dirname(file), "kcachegrind");
  const env = {
    ...process.env,
    LC_ALL: "C.UTF-8",
    QT_FORCE_STDERR_LOGGING: "1",
    QT_LOGGING_RULES: "default.debug=true",
    QT_QPA_PLATFORM: "xcb",
    XDG_CACHE_HOME: settings,
    XDG_CONFIG_HOME: settings,
    XDG_DATA_HOME: settings,
  };
  // A process group of its own, so that the bus ends with it.
  const options = { env, detached: true, stdio: ["ignore", "ignore", "pipe"] };
  const viewer = spawn("dbus-run-session", ["--", "kcachegrind", file], options);
  await once(viewer, "spawn");

  // It runs on whether or not the file loads, but only a loaded file gets into the window's title.
  const title = join(basename(dirname(file)), basename(file));
  let failure;
  try {
    output("xdotool", ["search", "--sync", "--name", title], { timeout: 30_000 });
  } catch (error) {
    failure = error;
  }
  process.kill(-viewer.pid);
  const log = await text(viewer.stderr);
  assert(!failure, `no window shows the file: ${failure?.message}\n${log}`);
  const errors = log.match(/^.*Loading ".*" : \d+ :.*$/gm);
  assert(!errors, errors?.join("\n"));
}
