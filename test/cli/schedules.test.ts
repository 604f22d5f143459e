import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { countersign, scratchFolder } from "../support/scratch.ts";

test("in the playground a schedule runs only when asked", async () => {
  const cwd = scratchFolder();
  const config = {
    approvers: ["U0ALICE"],
    toolsets: { tasks: { builtin: "tasks", tools: ["add_task"] } },
    agents: { helper: { toolsets: ["tasks"], channels: ["*"], dm: true } },
    schedules: { nightly: { every: "1h", channel: "#ops", prompt: "run tasks.add_task title=Sweep" } },
  };
  writeFileSync(join(cwd, "countersign.yml"), stringify(config));
  const input = "schedule\nschedule Nightly\nschedule nightly\n";
  const { stdout } = await countersign(["chat"], { cwd, input }).ended;
  const [before, after] = stdout.split("> schedule Nightly");
  expect(before).toMatch(/Name one of: .?nightly/);
  expect(before).not.toContain("Sweep");
  expect(after).toContain("Started");
  expect(after).toMatch(/Approval needed[^]*Sweep[^]*no other was started/);
});
