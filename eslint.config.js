import js from "@eslint/js";
import compat from "eslint-plugin-compat";
import es from "eslint-plugin-es-x";
import globals from "globals";

const PAGES = "src/pitchwire/dashboards/pages";
const VENDOR = `${PAGES}/vendor/**`;
const PREACT = `${PAGES}/vendor/preact/preact.js`;
/** Newer than ES2018, but in Chromium 71. */
const SUPPORTED_FEATURES = ["array-prototype-flat", "optional-catch-binding"];
/** DOM members newer than Chromium 71 that `compat` misses, as it cannot infer the receiver. */
const UNSUPPORTED_DOM_MEMBERS = [
  "replaceChildren",
  "getAnimations",
  "adoptedStyleSheets",
  "requestSubmit",
  "attachInternals",
];
const since2018 = es.configs["flat/restrict-to-es2018"].rules;

export default [
  { ignores: [".venv/", "dist/"] },
  { languageOptions: { globals: globals.browser } },
  { ...js.configs.recommended, ignores: [VENDOR] },
  {
    ignores: [VENDOR],
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      // Names come from feeds, so nothing may be parsed as markup.
      "no-restricted-syntax": [
        "error",
        {
          selector: "Identifier[name=/^(innerHTML|outerHTML|insertAdjacentHTML)$/]",
          message: "Use h().",
        },
      ],
    },
  },
  {
    // CasparCG 2.3 runs the overlays, and what they share with the other pages, in Chromium 71.
    files: [`${PAGES}/overlays/**/*.js`, `${PAGES}/shared/**/*.js`, PREACT],
    languageOptions: { ecmaVersion: 2019 },
    plugins: { compat, "es-x": es },
    settings: { "es-x": { aggressive: true }, lintAllEsApis: true },
    rules: {
      ...Object.fromEntries(
        // The iterator helpers share their names with the array methods.
        Object.entries(since2018).filter(([rule]) => !rule.includes("iterator-prototype")),
      ),
      ...Object.fromEntries(SUPPORTED_FEATURES.map((rule) => [`es-x/no-${rule}`, "off"])),
      "compat/compat": "error",
      "no-restricted-properties": [
        "error",
        ...UNSUPPORTED_DOM_MEMBERS.map((property) => ({ property })),
      ],
      "no-restricted-globals": ["error", "structuredClone"],
      "no-restricted-imports": ["error", { patterns: ["**/dashboard/**"] }],
    },
  },
];
