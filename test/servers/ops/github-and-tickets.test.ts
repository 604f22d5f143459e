import { expect, test } from "vitest";
import tasks from "../../../src/servers/tasks/index.ts";
import { approved, connectBundled } from "../../support/bundled-client.ts";
import { startGitHub } from "../../support/github-stand-in.ts";
import { startStandIn } from "../../support/stand-in.ts";
import { openStorage } from "../../support/storage.ts";
import { checkout, connectOps, withCheckout } from "./connect-ops.ts";

const ticket = { ...checkout, title: "Errors\nafter deploy", severity: "SEV2", description: "``` @everyone" };

async function connect(overrides = {}) {
  const github = await startGitHub();
  const settings = {
    github: { ...github.settings, ...overrides },
    tickets: { github_repo: "acme/shop", labels: ["incident"] },
  };
  return { github, ...(await connectOps(withCheckout({ github: { repo: "acme/shop" } }, settings))) };
}

test("deploys take their state from their statuses, in one environment", async () => {
  const { github, data, error } = await connect();
  github.deploy("aaa", 600, ["success", "inactive"]);
  github.deploy("bbb", 90, ["in_progress", "failure"]);
  github.deploy("ccc", 12, ["in_progress", "success"]);
  github.deploy("ddd", 2, ["success"], "staging");
  github.deploy("eee", 1, []);

  const result = await data("recent_deploys", checkout);
  expect(result).toMatchObject({ current_revision: "ccc", previous_revision: "aaa", age_minutes: 12 });
  expect(result.rows.map((row) => row.status)).toEqual(["pending", "succeeded", "failed", "replaced"]);
  expect(await data("service_logs", checkout)).toMatchObject({
    rows: [{ line: "in_progress" }, { source: "ccc", line: "success" }],
    notes: [expect.stringContaining("not the service's own output")],
  });
  expect(await error("service_logs", { ...checkout, patterns: true })).toContain("Set commands.service_logs");
});

test("a ticket says who asked and who approved, mentions nobody, and is opened once", async () => {
  const { github, data } = await connect();
  const first = await data("create_ticket", ticket, approved("c1"));
  expect(await data("create_ticket", ticket, approved("c1"))).toEqual(first);
  expect(github.repo.issues).toMatchObject([
    { title: "[sev2] Errors after deploy", labels: [{ name: "incident" }, { name: "sev2" }] },
  ]);
  expect(github.repo.issues[0].body).toMatch(
    /^````text\n.*@everyone.*Requested by person U0ALICE; approved by U0BOB\.\n````/s,
  );
  expect((await data("create_ticket", ticket, approved("c2"))).id).toBe(2);
});

test("a lost reply is resolved by finding the issue; a lost request stays unknown and is not resent", async () => {
  const { github, data, call } = await connect();
  github.faults.nextWrite = "lose the reply";
  expect((await data("create_ticket", ticket)).id).toBe(1);
  github.faults.nextWrite = "lose the request";
  expect(await call("create_ticket", ticket)).toMatchObject({ isError: true, outcome: "unknown" });
  expect(github.writes()).toHaveLength(2);
});

test("dropped labels, disabled issues and an outage are each named", async () => {
  const { github, data, error } = await connect();
  github.repo.canPush = false;
  expect((await data("create_ticket", ticket)).note).toContain("needs push access");
  github.repo.hasIssues = false;
  expect(await error("create_ticket", ticket)).toContain("Issues are disabled");
  github.stop();
  expect(await error("create_ticket", ticket)).toContain("Cannot reach GitHub");
});

test("a refused token is not repeated in the error", async () => {
  const { error } = await connect({ token: "wrong-secret" });
  const message = await error("recent_deploys", checkout);
  expect(message).toContain("github.token");
  expect(message).not.toContain("wrong-secret");
});

test("a rate limit says how long to wait", async () => {
  const limited = await startStandIn(() => [
    403,
    { message: "Secondary rate limit" },
    { "retry-after": "42" },
  ]);
  const { error } = await connect({ url: limited.url });
  expect(await error("recent_deploys", checkout)).toContain("try again in 42 s");
  expect(limited.requests).toHaveLength(1);
});

test("without GitHub, a ticket goes to the tasks tracker", async () => {
  const storage = await openStorage();
  const host = { storage: async () => storage };
  const { data, error } = await connectOps(withCheckout({}), host);
  await data("create_ticket", { ...ticket, severity: "sev1" }, approved("c1"));
  expect(await error("create_ticket", { ...ticket, severity: "sev4" })).toContain("sev3");
  expect((await (await connectBundled(tasks, {}, host)).data("list_tasks")).rows).toMatchObject([
    {
      title: "[sev1] Errors after deploy",
      priority: "high",
      requested_by: "person U0ALICE",
      approved_by: ["U0BOB"],
    },
  ]);
});
