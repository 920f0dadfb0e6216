// This serves the examples too.
import js from "@eslint/js";
import ts from "typescript-eslint";

export default [
  { ignores: ["**/dist", "**/generated"] },
  { languageOptions: { globals: { Buffer: "readonly" } } },
  js.configs.recommended,
  ...ts.configs.recommended,
];
