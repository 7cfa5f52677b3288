import { requireTool } from "./tools.mjs";

const { node, browser } = requireTool("globals");

export default [
  requireTool("@eslint/js").configs.recommended,
  {
    files: ["web/*.js"],
    languageOptions: { globals: browser },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-eval": "error",
      // Names from a profile must never be parsed as markup.
      "no-restricted-properties": [
        "error",
        { property: "innerHTML" },
        { property: "outerHTML" },
        { property: "insertAdjacentHTML" },
      ],
    },
  },
  // Some functions in the checks are sent to the browser and run there.
  { files: ["tests/report/*.mjs"], languageOptions: { globals: { ...node, ...browser } } },
];
