import { execFile } from "node:child_process";
import { createWriteStream, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { matchers } from "../../../src/servers/ops/labels.ts";
import { answersOk, freeAddress, startProgram } from "./program.ts";

const PROMTOOL = fileURLToPath(new URL("../../../.tools/monitoring/usr/bin/promtool", import.meta.url));

/** Two hours before this fall into one of Prometheus's blocks, which is quickest to write. */
export const RECORDED_UNTIL = "2024-06-24T11:59:59Z";

export interface Recorded {
  metric: string;
  labels: Record<string, string>;
  /** In seconds. The last value is at RECORDED_UNTIL, and null is NaN. */
  step: number;
  values: (number | null)[];
}

/** A real Prometheus that holds the given past. */
export async function startRecordedPrometheus(series: Iterable<Recorded>) {
  const directory = mkdtempSync(join(tmpdir(), "countersign-recorded-"));
  const [input, data] = [join(directory, "series.txt"), join(directory, "data")];
  const end = Date.parse(RECORDED_UNTIL) / 1000;
  function* lines() {
    for (const { metric, labels, step, values } of series) {
      const name = `${metric}{${matchers(labels).join(",")}}`;
      yield values
        .map((value, index) => `${name} ${value ?? NaN} ${end - step * (values.length - 1 - index)}\n`)
        .join("");
    }
    yield "# EOF\n";
  }
  await pipeline(lines, createWriteStream(input));
  await promisify(execFile)(PROMTOOL, ["tsdb", "create-blocks-from", "openmetrics", input, data]);

  const address = await freeAddress();
  const url = `http://${address}`;
  const program = await startProgram({
    path: "monitoring/usr/bin/prometheus",
    flags: {
      "config.file": "config.yml",
      "storage.tsdb.path": data,
      "storage.tsdb.retention.time": "100y",
      "web.listen-address": address,
    },
    files: { "config.yml": "{}" },
    isReady: answersOk(`${url}/-/ready`),
  });
  return { url, stop: () => program.stop().then(() => rmSync(directory, { recursive: true })) };
}
