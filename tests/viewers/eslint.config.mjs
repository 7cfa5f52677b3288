import { requireTool } from "./tools.mjs";

// Some functions in these checks are sent to the browser and run there.
const { node, browser } = requireTool("globals");

export default [
  requireTool("@eslint/js").configs.recommended,
  { languageOptions: { globals: { ...node, ...browser } } },
];
