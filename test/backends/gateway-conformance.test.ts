import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { inRepository } from "../support/scratch.ts";

/** The others need resources, prompts, logging, sampling or elicitation, which the gateway does not offer. */
const SCENARIOS = [
  "server-initialize",
  "ping",
  "tools-list",
  "tools-call-simple-text",
  "tools-call-image",
  "tools-call-audio",
  "tools-call-error",
  "server-sse-multiple-streams",
  "dns-rebinding-protection",
];

test("the gateway passes the conformance suite's server scenarios, in a namespace with only loopback", async () => {
  const driver = [
    process.execPath,
    "--import",
    "tsx",
    "test/backends/support/run-gateway-scenarios.ts",
    ...SCENARIOS,
  ];
  const { stdout } = await promisify(execFile)(
    "unshare",
    ["-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...driver],
    {
      cwd: inRepository(""),
    },
  );
  const said = JSON.parse(stdout);
  for (const scenario of SCENARIOS)
    expect.soft(said[scenario], scenario).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/);
});
