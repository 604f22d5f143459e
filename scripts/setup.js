// Installs what `npm run demo` and `npm test` need and do not have: the npm packages, and a Redis.
// It has no `?.` or `??`, so that Node 12 can parse it and be told that it is too old.
import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import "../bin/check-node.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const prefix = join(root, ".tools", "redis");
const folders = [...(process.env.PATH || "").split(delimiter), join(prefix, "bin")];

const has = (program) => folders.some((folder) => existsSync(join(folder, program)));
const hasRedis = () => has("redis-server") || has("valkey-server");
const changedAt = (file) => (existsSync(join(root, file)) ? statSync(join(root, file)).mtimeMs : 0);

function run(command, ...args) {
  console.log(`> ${command} ${args.join(" ")}`);
  return spawnSync(command, args, { cwd: root, stdio: "inherit" }).status === 0;
}

const stale = changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json") - 2000;
if (stale && !run("npm", "ci", "--include=dev")) process.exit(1);

const conda = ["micromamba", "mamba", "conda"].find(has);
const installers = [
  () =>
    conda &&
    run(
      conda,
      "create",
      "-y",
      "-q",
      "-p",
      prefix,
      "--override-channels",
      "-c",
      "conda-forge",
      "redis-server",
    ),
  () => has("brew") && run("brew", "install", "redis"),
  // Asking for a password is the user's call, so apt is used only by root.
  () =>
    has("apt-get") &&
    process.getuid() === 0 &&
    run("apt-get", "update") &&
    run("apt-get", "install", "-y", "redis-server"),
];
for (const install of installers) if (!hasRedis()) install();

if (!hasRedis()) {
  const commands = {
    "apt-get": "sudo apt-get install redis-server",
    dnf: "sudo dnf install valkey",
    pacman: "sudo pacman -S valkey",
  };
  const command = commands[Object.keys(commands).find(has)] || "brew install redis";
  console.error(`Countersign needs Redis or Valkey. Run this, then try again:\n\n  ${command}\n`);
  process.exit(1);
}
