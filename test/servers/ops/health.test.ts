import { expect, test } from "vitest";
import { type Answer, startStandIn } from "../../support/stand-in.ts";
import { checkout, connectOps, withCheckout } from "./connect-ops.ts";

async function probe(answer: () => Answer | Promise<Answer>, settings = {}) {
  const web = await startStandIn(answer);
  const { data } = await connectOps(withCheckout({ health_url: `${web.url}/health` }, settings));
  return { web, check: () => data("check_service_health", checkout) };
}

test.each([
  [200, true],
  [302, false],
  [503, false],
])("HTTP %d is healthy: %s", async (status, healthy) => {
  const { check } = await probe(() => [status, "x".repeat(100_000)]);
  const result = await check();
  expect(result).toMatchObject({ healthy, http_status: status });
  expect(result.detail.length).toBeLessThan(400);
});

test("a service that hangs, or is gone, is a finding and not an error", async () => {
  const { web, check } = await probe(() => new Promise(() => {}), { timeout: "100ms" });
  expect(await check()).toMatchObject({
    healthy: false,
    status: "unreachable",
    detail: "no answer within 0.1 s",
  });
  web.stop();
  expect(await check()).toMatchObject({ healthy: false, status: "unreachable", detail: "ECONNREFUSED" });
});
