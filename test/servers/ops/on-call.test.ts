import { expect, onTestFinished, test, vi } from "vitest";
import { startPagerDuty } from "../../support/pagerduty-stand-in.ts";
import { checkout, connectOps, withCheckout } from "./connect-ops.ts";

test.each([
  ["2027-02-01T00:00:00Z", ["U0ALICE", "bob@example.com", "U0CAROL"], "2027-03-08T14:00:00Z"],
  ["2027-03-15T12:59:59Z", ["bob@example.com", "U0CAROL", "U0ALICE"], "2027-03-15T13:00:00Z"],
  ["2027-03-15T13:00:00Z", ["U0CAROL", "U0ALICE", "bob@example.com"], "2027-03-22T13:00:00Z"],
  ["2027-03-22T13:00:00Z", ["U0ALICE", "bob@example.com", "U0CAROL"], "2027-03-29T13:00:00Z"],
])("a rotation hands over at 09:00 local time across a clock change: %s", async (now, order, until) => {
  vi.setSystemTime(now);
  onTestFinished(() => void vi.useRealTimers());
  const rotation = ["U0ALICE", "Bob@example.com", { name: "Carol", slack_id: "U0CAROL" }];
  const on_call = { rotation, starts: "2027-03-01 09:00", timezone: "America/New_York" };
  const { rows } = await (await connectOps(withCheckout({}, { on_call }))).data("who_is_on_call", checkout);
  expect(rows.map((row) => row.slack_id ?? row.email)).toEqual(order);
  expect(rows[0]).toMatchObject({ level: 1, until });
});

async function connect() {
  const pagerDuty = await startPagerDuty();
  const service = {
    on_call: { pagerduty_policy: "PSHOP" },
    pagerduty_service: "PCHECK",
    environments: { production: {} },
  };
  const settings = {
    pagerduty: pagerDuty.settings,
    on_call: { rotation: ["U0ALICE"] },
    services: { checkout: service },
  };
  return { pagerDuty, ...(await connectOps(settings)) };
}

test("a service's PagerDuty policy gives each person once, in escalation order, from every page", async () => {
  const { pagerDuty, data, call } = await connect();
  expect((await call("who_is_on_call", checkout)).text).toContain("nobody");
  pagerDuty.putOnCall("PSHOP", 3, "Ann");
  pagerDuty.putOnCall("PSHOP", 2, "Ben");
  pagerDuty.putOnCall("POTHER", 1, "Cy");
  pagerDuty.putOnCall("PSHOP", 1, "Ann");
  expect((await data("who_is_on_call", checkout)).rows).toMatchObject([
    { level: 1, email: "ann@example.com" },
    { level: 2, email: "ben@example.com" },
  ]);
  expect((await data("who_is_on_call")).rows).toMatchObject([{ slack_id: "U0ALICE" }]);
});

test("an incident is listed, acknowledged and resolved, and a late acknowledgement does not reopen it", async () => {
  const { pagerDuty, data } = await connect();
  const incident = pagerDuty.addIncident("Q1", "PCHECK");
  pagerDuty.addIncident("Q2", "POTHER");
  expect((await data("list_incidents", checkout)).rows).toMatchObject([{ id: "Q1" }]);
  expect(await data("acknowledge_incident", { incident_id: " q1 " })).toMatchObject({
    status: "acknowledged",
    changed: true,
  });
  await data("resolve_incident", { incident_id: "Q1" });
  expect(await data("acknowledge_incident", { incident_id: "Q1" })).toMatchObject({
    status: "resolved",
    changed: false,
  });
  expect(incident.status).toBe("resolved");
  expect((await data("list_incidents")).rows).toMatchObject([{ id: "Q2" }]);
});

test("a lost reply is resolved by reading the incident, and a lost request stays unknown", async () => {
  const { pagerDuty, data, call } = await connect();
  pagerDuty.addIncident("Q1", "PCHECK");
  pagerDuty.faults.nextWrite = "lose the reply";
  expect((await data("acknowledge_incident", { incident_id: "Q1" })).status).toBe("acknowledged");
  pagerDuty.faults.nextWrite = "lose the request";
  expect((await call("resolve_incident", { incident_id: "Q1" })).outcome).toBe("unknown");
});

test("an incident id cannot change the path, and an unknown one is named", async () => {
  const { pagerDuty, error } = await connect();
  expect(await error("resolve_incident", { incident_id: "../users" })).toContain("from list_incidents");
  expect(pagerDuty.requests).toEqual([]);
  expect(await error("resolve_incident", { incident_id: "Q9" })).toContain("404: Not Found");
});
