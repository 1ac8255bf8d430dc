import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

const inWorker = { scenekeep: "readonly", shared: "readonly", storage: "readonly" };

export default [
  { ignores: ["**/pkg/", "**/dist/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  ...typescript.configs.strict.map((config) => ({ ...config, files: ["**/*.ts"] })),
  { files: ["**/*.ts"], rules: { "@typescript-eslint/no-invalid-void-type": "off" } },
  // These tests hand functions to a browser to run.
  { files: ["**/test/*.js", "**/examples/**"], languageOptions: { globals: { ...globals.browser, ...inWorker } } },
];
