import js from "@eslint/js";

export default [
  { ignores: ["prisma/generated"] },
  js.configs.recommended,
  { languageOptions: { globals: { Buffer: "readonly", URL: "readonly" } } },
];
