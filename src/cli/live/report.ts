import { readFileSync } from "node:fs";
import { z } from "zod";
import type { Finding } from "../findings.ts";

/** Holds only the names of checks, models and errors. A detail may quote a message, a person or an address. */
export function reportOf(results: Finding[], ordinary: Finding[], notes: string[]): string {
  const manifest = readFileSync(new URL("../../../package.json", import.meta.url), "utf8");
  const { version } = z.object({ version: z.string() }).parse(JSON.parse(manifest));
  const setting = [
    `Countersign ${version}`,
    `Node ${process.version}`,
    `${process.platform} ${process.arch}`,
  ];
  const marked = (mark: Finding[0]): number => ordinary.filter(([each]) => each === mark).length;
  const passed = results.filter(([mark]) => mark === "ok").map(([, subject]) => subject);
  const others = results.filter(([mark]) => mark !== "ok");
  return [
    "----- Report: it holds no secret and no message text -----",
    [...setting, ...notes].join(", "),
    `doctor: ${marked("ok")} ok, ${marked("warn")} warn, ${marked("FAIL")} FAIL`,
    `ok: ${passed.join("; ") || "nothing"}`,
    ...others.map(([mark, subject, , code]) => `${mark}: ${subject} (${code})`),
  ].join("\n");
}
