import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/backends/**/*.test.ts"],
    testTimeout: 60_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 100 } },
    maxWorkers: 2,
  },
});
