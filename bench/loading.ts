import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { median, ms, range, sideBySide, timed, type Row } from "./support/measure.ts";
import { BIN, openStage } from "./support/stage.ts";

const MANY_TOOLS = fileURLToPath(new URL("support/many-tools.js", import.meta.url));

export async function run(): Promise<Row[]> {
  return [...(await commands()), await largeConfig()];
}

const ratio = (measure: string, time: number, base: number, of: string, most: number): Row => ({
  measure,
  value: `${ms(time)}, ${(time / base).toFixed(1)} times ${of}`,
  target: `${most} times`,
  met: time <= most * base,
});

/** On the config that `init` writes. */
async function commands(): Promise<Row[]> {
  const cwd = mkdtempSync(join(tmpdir(), "countersign-bench-"));
  const node = (args: string[]) => timed(() => execFileSync(process.execPath, args, { cwd }));
  await node([BIN, "init"]);
  const lines = ["tools", "rules explain tasks.add_task title=a", "test"];
  const programs = [["-e", "0"], ...lines.map((line) => [BIN, ...line.split(" ")])];
  const [empty, ...times] = (await sideBySide(programs, 7, node)).map(median);
  rmSync(cwd, { recursive: true });
  return lines.map((line, index) => ratio(`\`${line}\``, times[index], empty, "an empty Node process", 6));
}

export function configWith(tools: number, rules: number) {
  return {
    toolsets: { bench: { command: process.execPath, args: [MANY_TOOLS, String(tools)], tools: ["*"] } },
    rules: range(rules, (index) => ({
      tools: [`bench.change_${index}_${index % 2 ? "*" : "record"}`],
      when: { amount: { gt: index } },
    })),
  };
}

async function largeConfig(): Promise<Row> {
  const samples = await sideBySide([configWith(10, 10), configWith(3000, 1000)], 3, async (config) => {
    const stage = await openStage("Countersign", { config });
    await stage.close();
    return stage.startUpMs;
  });
  const [small, large] = samples.map(median);
  return ratio("Start-up with 3,000 tools and 1,000 rules", large, small, "that with ten of each", 3);
}
