import { readFileSync } from "node:fs";
import { parse } from "yaml";

/** The toy shop's ops settings, with a running shop's variables filled in. */
export function shopSettings(env: Record<string, string>) {
  const file = readFileSync(new URL("../../examples/demo/countersign.yml", import.meta.url), "utf8");
  return parse(file, (_key, value) =>
    typeof value === "string" ? value.replace(/\$\{(\w+)\}/g, (_, name) => env[name]) : value,
  ).toolsets.ops.settings;
}
