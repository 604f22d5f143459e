import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { stringify } from "yaml";
import { median, ms, range, sideBySide, timed, type Row } from "./support/measure.ts";
import { BIN } from "./support/stage.ts";

const [RULES, FURTHER] = [50, 5000];

/** Times the whole command, so a case's cost includes reading and checking it. */
export async function run(): Promise<Row[]> {
  const cwd = mkdtempSync(join(tmpdir(), "countersign-bench-"));
  const countersign = (...args: string[]) => promisify(execFile)(process.execPath, [BIN, ...args], { cwd });
  const config = {
    approvers: ["U0ALICE", "U0BOB"],
    toolsets: { tasks: { builtin: "tasks", tools: ["*"] } },
    agents: { helper: { toolsets: ["tasks"], channels: ["*"] } },
    rules: range(RULES, (index) => ({
      tools: ["tasks.add_task"],
      when: { title: `Task ${index}` },
      quorum: 2,
    })),
  };
  writeFileSync(join(cwd, "countersign.yml"), stringify(config));
  const caseAt = (index: number): string =>
    `- call: tasks.add_task\n  with: { title: Task ${index % RULES} }\n  as: U0DAN\n  expect: { decision: ask, quorum: 2 }\n`;
  writeFileSync(join(cwd, "one.yml"), caseAt(0));
  writeFileSync(join(cwd, "many.yml"), range(1 + FURTHER, caseAt).join("\n"));
  await countersign("tools", "--save");
  const samples = await sideBySide(["one.yml", "many.yml"], 3, (file) =>
    timed(() => countersign("test", file)),
  );
  rmSync(cwd, { recursive: true });

  const [one, many] = samples.map(median);
  const each = (many - one) / FURTHER;
  return [
    { measure: "`test`, with one `call` case and saved tools", value: ms(one) },
    {
      measure: `Each further \`call\` case, with ${RULES} rules for its tool`,
      value: `${each.toFixed(2)} ms`,
      target: "under 1 ms",
      met: each < 1,
    },
  ];
}
