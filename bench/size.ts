import { execFileSync } from "node:child_process";
import { copyFileSync, lstatSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Row } from "./support/measure.ts";

const TARGET_MB = 200;

/** Installs the production dependencies as the Dockerfile does, so it needs the registry or npm's cache. */
export function run(): Row[] {
  const folder = mkdtempSync(join(tmpdir(), "countersign-size-"));
  try {
    for (const name of ["package.json", "package-lock.json", ".npmrc"])
      copyFileSync(new URL(`../${name}`, import.meta.url), join(folder, name));
    execFileSync("npm", ["ci", "--omit=dev", "--ignore-scripts", "--prefer-offline"], { cwd: folder });
    const modules = join(folder, "node_modules");
    let [bytes, onDisk] = [0, 0];
    for (const path of readdirSync(modules, { recursive: true, encoding: "utf8" })) {
      const entry = lstatSync(join(modules, path));
      if (entry.isFile()) bytes += entry.size;
      onDisk += entry.blocks * 512;
    }
    return [
      {
        measure: "A production install, as the sum of its files",
        value: `${(bytes / 1e6).toFixed(0)} MB`,
        target: `${TARGET_MB} MB`,
        met: bytes <= TARGET_MB * 1e6,
      },
      { measure: "The same, in blocks on this disk", value: `${(onDisk / 1e6).toFixed(0)} MB` },
    ];
  } finally {
    rmSync(folder, { recursive: true });
  }
}
