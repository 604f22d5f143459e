import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { approved } from "../../support/bundled-client.ts";
import { checkout, connectOps, withCheckout } from "./connect-ops.ts";

const ago = (minutes: number) => new Date(Date.now() - minutes * 60_000).toISOString();
const deploys = [
  { revision: 1, version: "good", deployed_at: ago(900) },
  { revision: 4, version: "broken", deployed_at: ago(1), status: "failed" },
  { revision: 3, version: "bad", deployed_at: ago(5) },
  { revision: 2, version: "bad", deployed_at: ago(20) },
];

async function connect(commands: object, settings = {}) {
  const directory = mkdtempSync(join(tmpdir(), "ops-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  writeFileSync(join(directory, "deploys.json"), JSON.stringify(deploys));
  writeFileSync(join(directory, "ran"), "");
  const all = { recent_deploys: ["cat", "deploys.json"], ...commands };
  const env = { PATH: process.env.PATH, SLACK_BOT_TOKEN: "xoxb-secret" };
  const client = await connectOps(withCheckout({ commands: all }, settings), { directory, env });
  return { ...client, ran: () => readFileSync(join(directory, "ran"), "utf8") };
}

const record = (...args: string[]) => ["sh", "-c", 'IFS=,; printf "%s;" "$*" >> ran', "record", ...args];

test.each([
  ["0.25", 0.25],
  ["0", 0],
  ["", null],
  ["NaN", null],
])("an error rate printed as %j is %s", async (printed, rate) => {
  const { call } = await connect({ error_rate: ["echo", printed] });
  const result = await call("error_rate", checkout);
  expect(result.data.rate).toBe(rate);
  expect(result.text.includes("not a sign of health")).toBe(rate === null);
});

test.each([
  [["echo", "25"], "fraction from 0 to 1"],
  [["echo", "fine"], 'printed "fine"'],
  [["sh", "-c", "echo no route >&2; exit 3"], "exit code 3: no route"],
  [["./missing"], "Cannot start ./missing (ENOENT)"],
  [["yes"], "more than 1 MB"],
])("a broken command %# is an error, never a rate", async (error_rate, cause) => {
  const { error } = await connect({ error_rate });
  expect(await error("error_rate", checkout)).toContain(cause);
});

test("a restart is neither the previous build nor a new one, and a failed deploy is not current", async () => {
  const { data } = await connect({});
  const result = await data("recent_deploys", { ...checkout, limit: 2 });
  expect(result).toMatchObject({
    current_revision: "3",
    previous_revision: "1",
    rows: [{ revision: "4" }, { revision: "3" }],
  });
  expect(result.rows[1].age_minutes).toBeCloseTo(5, 0);
  expect(result.age_minutes).toBeCloseTo(20, 0);
});

test.each([
  ["a rollback", ["v1", "v2", "v1", "v0"], "v0", "v2", 200],
  ["a rollback to the first build", ["v1", "v2", "v1"], null, "v2", 200],
  ["a rollback past two builds", ["v1", "v3", "v2", "v1", "v0"], "v0", "v3", 300],
  ["a release that follows a rollback", ["v3", "v1", "v2", "v1"], "v1", null, 0],
  ["a second try at a build", ["v2", "v1", "v2", "v1"], "v1", null, 0],
])("after %s, the way back leads to no build that was given up", async (_, builds, previous, from, age) => {
  const history = builds.map((revision, index) => ({ revision, deployed_at: ago(index * 100) }));
  const { data } = await connect({ recent_deploys: ["echo", JSON.stringify(history)] });
  const result = await data("recent_deploys", checkout);
  expect(result).toMatchObject({ previous_revision: previous, rolled_back_from: from });
  expect(result.age_minutes).toBeCloseTo(age, -1);
});

test("deploys in another format are refused with an example", async () => {
  const { error } = await connect({ recent_deploys: ["echo", '[{"revision": "--all"}]'] });
  expect(await error("recent_deploys", checkout)).toMatch(/0\.revision.*Print a JSON list/s);
});

test("arguments reach no shell, and the bot's secrets reach no command", async () => {
  const service_logs = ["echo", "{service}; $HOME", "{{json .}}", "-n={lines}", "{seconds}"];
  const { data } = await connect(
    { service_logs, restart_service: ["env"] },
    { command_env: { REGION: "eu" } },
  );
  const { rows } = await data("service_logs", { ...checkout, since: "2 Minutes" });
  expect(rows).toMatchObject([{ line: "checkout; $HOME {{json .}} -n=50 120" }]);
  const { detail } = await data("restart_service", checkout, approved("c1"));
  expect(detail).toContain("REGION=eu COUNTERSIGN_CALL_ID=c1");
  expect(detail).not.toContain("xoxb");
});

test("logs are searched as plain text, on both streams", async () => {
  const { data } = await connect({
    service_logs: ["sh", "-c", "echo 'a.*b'; echo axb; echo 'A.*B' >&2"],
  });
  const { rows } = await data("service_logs", { ...checkout, contains: "a.*b" });
  expect(rows.map((row) => row.line)).toEqual(["a.*b", "A.*B"]);
});

test("a rollback runs only from the expected revision to a listed, different build", async () => {
  const { data, error, ran } = await connect({
    rollback_deploy: record("{expected_revision}", "{to_revision}"),
  });
  const rollback = (to_revision, expected_revision) =>
    ["rollback_deploy", { ...checkout, to_revision, expected_revision }] as const;
  expect(await error(...rollback("1", "2"))).toContain("is at revision 3, not 2");
  expect(await error(...rollback("1 --force", "3"))).toContain("Known revisions: 4, 3, 2, 1");
  expect(await error(...rollback("2", "3"))).toContain("runs now");
  await data(...rollback(1, " 3"));
  expect(ran()).toBe("3,1;");
});

test.each([
  ["nothing else", ["good"], /^$/],
  ["a deploy that it undid", ["good", "fixed"], /^Warning: revision 8 was deployed meanwhile/],
  ["a deploy that undid it", ["fixed", "good"], /^Warning: revision 9 was deployed meanwhile/],
])("a rollback's result tells of %s", async (_, versions, says) => {
  const since = versions.map((version, index) => ({ revision: 9 - index, version, deployed_at: ago(index) }));
  const after = JSON.stringify([...since, ...deploys]);
  const { data } = await connect({
    rollback_deploy: ["sh", "-c", 'echo "$0" > deploys.json', after, "{to_revision}"],
  });
  const { detail } = await data("rollback_deploy", { ...checkout, to_revision: "1", expected_revision: "3" });
  expect(detail).toMatch(says);
});

test("a call sent twice runs once, and another change is refused meanwhile", async () => {
  const { call, ran } = await connect({
    restart_service: record("restart"),
    scale_service: record("{replicas}"),
  });
  const results = await Promise.all([
    call("restart_service", checkout, approved("c1")),
    call("restart_service", checkout, approved("c1")),
    call("scale_service", { ...checkout, replicas: 3 }),
  ]);
  expect(results).toMatchObject([
    { isError: false },
    { isError: false },
    { text: expect.stringContaining("under way") },
  ]);
  expect(ran()).toBe("restart;");
});

test("scaling stays within the limits", async () => {
  const { data, error, ran } = await connect({ scale_service: record("{replicas}") });
  for (const replicas of [0, 51])
    expect(await error("scale_service", { ...checkout, replicas })).toContain("1 to 50");
  await data("scale_service", { ...checkout, replicas: 4 });
  expect(ran()).toBe("4;");
});

test("a write that overruns has an unknown outcome, and a read simply fails", async () => {
  const hang = ["sleep", "30"];
  const { call, error } = await connect(
    { restart_service: hang, error_rate: hang },
    { command_timeout: "100ms", timeout: "100ms" },
  );
  expect(await call("restart_service", checkout)).toMatchObject({ isError: true, outcome: "unknown" });
  expect(await error("error_rate", checkout)).toContain("Raise timeout");
});

test("a rollback that dies after its work is settled from the history", async () => {
  const after = JSON.stringify([{ revision: 5, version: "good", deployed_at: ago(0) }]);
  const source = 'echo "$0" > deploys.json; kill $$';
  const { data } = await connect({ rollback_deploy: ["sh", "-c", source, after, "{to_revision}"] });
  const { detail } = await data("rollback_deploy", { ...checkout, to_revision: "1", expected_revision: "3" });
  expect(detail).toContain("history shows the rollback");
});

test("a restart that leaves a daemon behind returns, and the daemon lives", async () => {
  const { data } = await connect({ restart_service: ["sh", "-c", "sleep 20 & echo $!"] });
  const { detail } = await data("restart_service", checkout);
  expect(detail).toMatch(/^[1-9]\d+$/);
  expect(process.kill(Number(detail))).toBe(true);
});
