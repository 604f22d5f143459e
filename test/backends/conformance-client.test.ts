import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { inRepository } from "../support/scratch.ts";

/** Each with the error that it must end in. */
const EXPECTED_FAILURES = {
  // Its metadata names an issuer other than the address that it came from. RFC 8414 says to refuse that.
  "auth/2025-03-26-oauth-metadata-backcompat": /issuer mismatch/i,
  // It has no metadata, so nothing says that it checks PKCE. The current specification says to refuse that.
  "auth/2025-03-26-oauth-endpoint-fallback": /supports PKCE/,
  // An enterprise extension that trades a company sign-on token for the server's. It is not offered.
  "auth/cross-app-access-complete-flow": /only supports jwt-bearer/,
};

/** The suite's mocks listen on every interface, so it runs in a network that has only loopback. */
async function runSuite(...args) {
  const driver = [process.execPath, "--import", "tsx", "test/backends/conformance-client-driver.ts", ...args];
  const isolated = ["-rn", "sh", "-c", 'ip link set lo up && exec "$@" 2>&1', "sh", ...driver];
  return (await promisify(execFile)("unshare", isolated, { cwd: inRepository("") })).stdout;
}

test("the conformance suite's client scenarios pass, but for those that are explained", async () => {
  const said = await runSuite("--suite", "all", "--timeout", "50000");
  const results = [...said.matchAll(/^([✓✗]) (\S+): \d+ passed/gm)];
  const failed = results.filter(([, mark]) => mark === "✗").map(([, , scenario]) => scenario);
  expect(results).toHaveLength(26);
  expect(failed).toEqual(Object.keys(EXPECTED_FAILURES));
  for (const [scenario, error] of Object.entries(EXPECTED_FAILURES))
    expect(said.split("\n").find((line) => line.startsWith(`${scenario} ended with`))).toMatch(error);
});
