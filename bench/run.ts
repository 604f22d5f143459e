import { cpus } from "node:os";
import type { Row } from "./support/measure.ts";

const SUITES = [
  "turns",
  "scale",
  "loading",
  "memory",
  "approvals",
  "totals",
  "origins",
  "audit",
  "tools",
  "models",
  "alerts",
  "outage",
  "causes",
  "finance",
  "doors",
  "commands",
  "contents",
  "cases",
  "servers",
  "playground",
  "size",
];

const chosen = process.argv.length > 2 ? process.argv.slice(2) : SUITES;
const unknown = chosen.filter((name) => !SUITES.includes(name));
if (unknown.length > 0)
  throw new Error(`No such suite: ${unknown.join(", ")}. The suites are: ${SUITES.join(", ")}.`);

console.log(`Node ${process.versions.node} on ${cpus().length} × ${cpus()[0]?.model}`);
for (const name of chosen) {
  const start = performance.now();
  const rows: Row[] = await (await import(`./${name}.ts`)).run();
  const seconds = Math.round((performance.now() - start) / 1000);
  console.log(`\n## ${name}, in ${seconds} s\n\n| Measure | Result | Target |\n| --- | --- | --- |`);
  for (const { measure, value, target, met } of rows) {
    console.log(`| ${measure} | ${value} | ${target ? `${target}: ${met ? "met" : "**missed**"}` : ""} |`);
  }
}
