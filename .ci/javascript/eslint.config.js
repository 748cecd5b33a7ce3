// ESLint's recommended rules, and a ban on the ways in which text can turn into markup or code.

import js from "@eslint/js";
import globals from "globals";

const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
  property,
  message: "Users' text must stay text: use textContent.",
}));

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-restricted-properties": ["error", ...markupSinks],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
];
