import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/backends/**"],
    testTimeout: 30_000,
    hookTimeout: 30_000,
    expect: { poll: { timeout: 15_000, interval: 10 } },
    maxWorkers: 3,
    // Loading the SDKs again for each file would take a fifth of the run.
    isolate: false,
  },
});
