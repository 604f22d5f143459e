import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { startShop } from "../../../examples/demo/shop/index.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { shopSettings } from "../../support/shop-settings.ts";
import { checkout, connectOps } from "./connect-ops.ts";

async function openShop(stateFile?: string) {
  const alerts: string[] = [];
  const shop = await startShop({
    stateFile,
    requestsPerSecond: 30,
    windowSeconds: 0.4,
  });
  shop.watch((payload) => alerts.push(payload.attachments[0].title));
  onTestFinished(() => shop.stop());
  return { shop, alerts, ...(await connectOps(shopSettings(shop.env))) };
}

test("a bad release raises errors and an alert, and rolling it back ends both", async () => {
  const { shop, alerts, data } = await openShop();
  const rate = async (service = "checkout") => (await data("error_rate", { service, window: "1s" })).rate;
  expect((await data("error_rate", checkout)).rate).toBe(0);

  const bad = shop.shipBadRelease();
  expect(shop.shipBadRelease()).toBe(bad);
  await expect.poll(() => alerts).toEqual(["[FIRING:1] HighErrorRate (production checkout critical)"]);
  await expect.poll(rate).toBeGreaterThan(0.05);
  expect(await rate("search")).toBe(0);
  expect((await data("service_logs", { ...checkout, contains: "error" })).rows[0].line).toContain(
    `${bad} ERROR`,
  );
  expect(await (await fetch(`${shop.url}/metrics`)).text()).toMatch(/service="checkout",code="500"} [1-9]/);

  const deploys = await data("recent_deploys", checkout);
  expect(deploys).toMatchObject({ current_revision: bad, previous_revision: "v2.14.0" });
  expect(deploys.age_minutes).toBeLessThan(1);
  await data("rollback_deploy", {
    ...checkout,
    to_revision: deploys.previous_revision,
    expected_revision: bad,
  });
  // Skips the wait for the failures to leave the window.
  vi.setSystemTime(Date.now() + 2000);
  onTestFinished(() => void vi.useRealTimers());
  await expect.poll(rate).toBe(0);
  await expect.poll(() => alerts.at(-1)).toMatch(/^\[RESOLVED\] HighErrorRate/);
});

test("scaling shows in the health check, and a restart does not cure a bad release", async () => {
  const { shop, data } = await openShop();
  const payments = { service: "payments" };
  const bad = shop.shipBadRelease("payments");
  await data("scale_service", { ...payments, replicas: 5 });
  await data("restart_service", payments);
  expect(await data("check_service_health", payments)).toMatchObject({
    healthy: true,
    detail: `ok, version ${bad}, replicas 5`,
  });
});

test("a fault, its deploy and its alerts outlast a restart of the shop, until the database is restarted", async () => {
  const file = join(scratchFolder(), "shop.json");
  const first = await openShop(file);
  await first.shop.cause("dead database");
  await expect.poll(() => first.alerts).toHaveLength(3);
  await first.shop.stop();

  const { alerts, data } = await openShop(file);
  expect((await data("recent_deploys", checkout)).current_revision).toBe("v2.15.0");
  expect((await data("active_alerts", {})).rows).toHaveLength(3);
  await expect(data("query_metrics", { query: "rate(up[1m])" })).rejects.toThrow("stand-in");
  await data("restart_service", { service: "postgres" });
  await expect.poll(() => alerts.map((title) => title.split(" ")[0])).toEqual(Array(3).fill("[RESOLVED]"));
});
