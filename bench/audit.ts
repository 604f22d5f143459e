import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { loadConfig } from "../src/app/config/load.ts";
import { policyOf } from "../src/app/policy.ts";
import { judgedDetail } from "../src/engine/audit/authority.ts";
import { decide } from "../src/engine/rules/decide.ts";
import { openRedis } from "../src/app/redis.ts";
import { appendToAudit } from "../src/storage/index.ts";
import { range, type Row } from "./support/measure.ts";
import { BIN } from "./support/stage.ts";

const REPORT_PEAK =
  "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";

/** Far less than the records take, so that the run would die if it kept them. Left to itself, V8 lets garbage pile up. */
const HEAP_MB = 96;

const RECORDS = Number(process.env.AUDIT_RECORDS ?? 1_000_000);
const COMMANDS = ["audit verify", "audit report --format csv", "rules diff"];

const configAllowing = (below: number) => `
approvers: U0ALICE
toolsets: { bench: { url: "http://127.0.0.1:1", tools: write } }
agents: { helper: { toolsets: bench } }
rules: [{ id: small, tools: bench.write, when: { amount: { lt: ${below} } }, decision: allow }]`;

export async function run(): Promise<Row[]> {
  const cwd = mkdtempSync(join(tmpdir(), "countersign-bench-"));
  const [file, env] = [join(cwd, "countersign.yml"), { PATH: process.env.PATH }];
  writeFileSync(file, configAllowing(100));
  const policy = policyOf(loadConfig(file, env).settings);
  // Half of the calls would now ask.
  writeFileSync(file, configAllowing(50));
  const redis = await openRedis(env, join(cwd, ".countersign"), console);

  function recordsOf(nth: number) {
    const about = { at: new Date().toISOString(), tool: "bench.write", call: `call-${nth}` };
    const args = { key: `key-${nth}`, amount: nth % 100 };
    const facts = {
      tool: about.tool,
      args,
      readOnly: false,
      agent: "helper",
      channel: "C0OPS",
      requester: ["U0DAN", "person"],
      at: Date.now(),
    };
    return [
      {
        ...about,
        type: "call",
        actor: "U0DAN",
        detail: judgedDetail(policy, { facts, verdict: decide(policy, facts) }),
      },
      { ...about, type: "result", detail: { status: "done", write: true, text: `Wrote ${args.key}.` } },
    ];
  }
  async function measure(command: string) {
    const start = performance.now();
    const { stderr } = spawn(
      process.execPath,
      [`--max-old-space-size=${HEAP_MB}`, "--import", REPORT_PEAK, BIN, ...command.split(" ")],
      { cwd, env, stdio: ["ignore", "ignore", "pipe"] },
    );
    const said = await text(stderr);
    const [, peak] = /^(?:REDIS_URL is not set, so.*\n)?(\d+)\n$/.exec(said) ?? [];
    if (!peak) throw new Error(`${command} failed: ${said}`);
    return { seconds: (performance.now() - start) / 1000, megabytes: Number(peak) / 1024 };
  }
  let calls = 0;
  async function measureAt(records: number) {
    while (2 * calls < records)
      await redis.store.write(
        ...range(250, () => recordsOf(calls++))
          .flat()
          .map(appendToAudit),
      );
    const results = [];
    for (const command of COMMANDS) results.push(await measure(command));
    return results;
  }
  try {
    const [tenths, wholes] = [await measureAt(RECORDS / 10), await measureAt(RECORDS)];
    return wholes.map(({ seconds, megabytes }, index) => {
      const tenth = tenths[index]?.megabytes ?? 0;
      return {
        measure: `\`${COMMANDS[index]}\` on ${RECORDS.toLocaleString("en")} records, in a heap of ${HEAP_MB} MB`,
        value: `${seconds.toFixed(1)} s, peak ${megabytes.toFixed(0)} MB; a tenth as many peak at ${tenth.toFixed(0)} MB`,
        target: "constant memory",
        met: megabytes < 1.25 * tenth,
      };
    });
  } finally {
    await redis.close();
    rmSync(cwd, { recursive: true, maxRetries: 5 });
  }
}
