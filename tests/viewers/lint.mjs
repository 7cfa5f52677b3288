// The linters of these checks and of the project's scripts.

import { join } from "node:path";
import { TOOLS, output } from "./tools.mjs";

const SHELL_SCRIPTS = ["tests/viewers/run", ".ci/run", ".ci/bin/perf", "tests/install", "fuzz/run"];
const FLAME_SCRIPT = "src/formats/svg/flame.js";
const FLAME_STYLE = "src/formats/svg/flame.css";
const STRICT_TYPES = ["--noEmit", "--allowJs", "--checkJs", "--strict", "--target", "es2023"];

const npm = (program, options, files) =>
  output(join(TOOLS, "node_modules/.bin", program), [...options, ...files]);

export const LINTERS = {
  prettier: () =>
    npm(
      "prettier",
      ["--check", "--config", "tests/viewers/package.json"],
      ["tests/viewers", FLAME_SCRIPT, FLAME_STYLE],
    ),
  eslint: () =>
    npm(
      "eslint",
      ["--config", "tests/viewers/eslint.config.mjs"],
      ["tests/viewers", "examples", "benches", FLAME_SCRIPT],
    ),
  "types of the flame graph's script": () => npm("tsc", STRICT_TYPES, [FLAME_SCRIPT]),
  pyflakes: () => output("pyflakes3", ["examples", "tests/viewers"]),
  shellcheck: () => output("shellcheck", SHELL_SCRIPTS),
};
