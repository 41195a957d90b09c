import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["build/", "build-*/", "**/dist/"]),
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["**/*.ts"], extends: [typescript.configs.recommended] },
  { files: ["*.js", "clients/**", "tests/**"], languageOptions: { globals: globals.node } },
  { files: ["server/http/page/**"], languageOptions: { globals: globals.browser } },
);
