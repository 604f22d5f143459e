import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { openRedis } from "../src/app/redis.ts";
import { appendToAudit } from "../src/storage/index.ts";
import { range, type Row } from "./support/measure.ts";
import { BIN } from "./support/stage.ts";

const REPORT_PEAK =
  "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";

/** Far less than the records take, so that the run would die if it kept them. Left to itself, V8 lets garbage pile up. */
const HEAP_MB = 96;

export async function run(): Promise<Row[]> {
  const cwd = mkdtempSync(join(tmpdir(), "countersign-bench-"));
  writeFileSync(join(cwd, "countersign.yml"), "agents: { helper: {} }");
  const env = { PATH: process.env.PATH };
  const redis = await openRedis(env, join(cwd, ".countersign"), console);

  let written = 0;
  async function verifyAt(records: number) {
    while (written < records) {
      const batch = range(500, () => ({
        at: new Date().toISOString(),
        type: "call",
        actor: "U0DAN",
        tool: "bench.write",
        detail: { args: { key: `key-${written++}` } },
      }));
      await redis.store.write(...batch.map(appendToAudit));
    }
    const start = performance.now();
    const { stderr } = await promisify(execFile)(
      process.execPath,
      [`--max-old-space-size=${HEAP_MB}`, "--import", REPORT_PEAK, BIN, "audit", "verify"],
      { cwd, env },
    );
    return { seconds: (performance.now() - start) / 1000, megabytes: Number(stderr) / 1024 };
  }
  const [tenth, whole] = [await verifyAt(100_000), await verifyAt(1_000_000)];
  await redis.close();
  rmSync(cwd, { recursive: true, maxRetries: 5 });
  return [
    {
      measure: "`audit verify` on a million records, in a heap of 96 MB",
      value: `${whole.seconds.toFixed(1)} s, peak ${whole.megabytes.toFixed(0)} MB; a tenth as many peak at ${tenth.megabytes.toFixed(0)} MB`,
      target: "constant memory",
      met: whole.megabytes < 1.25 * tenth.megabytes,
    },
  ];
}
