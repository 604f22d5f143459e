import { delimiter } from "node:path";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

/** Where the set-up script puts Redis on a machine that has none. */
const REDIS = fileURLToPath(new URL("../../.tools/redis/bin", import.meta.url));

export default defineConfig({
  test: {
    include: ["test/backends/**/*.test.ts"],
    testTimeout: 60_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 100 } },
    maxWorkers: 2,
    env: { PATH: process.env.PATH + delimiter + REDIS },
  },
});
