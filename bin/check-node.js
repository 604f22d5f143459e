// An older Node cannot even link the other files here, so this one keeps to what any Node with ES modules has.
import { readFileSync } from "node:fs";

const { engines } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
const needed = engines.node.replace(">=", "");
const [major, minor] = process.versions.node.split(".").map(Number);
const [neededMajor, neededMinor = 0] = needed.split(".").map(Number);

if (major < neededMajor || (major === neededMajor && minor < neededMinor)) {
  console.error(`Countersign needs Node ${needed} or newer, and this is Node ${process.versions.node}.`);
  process.exit(1);
}
