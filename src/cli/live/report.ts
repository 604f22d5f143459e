import { readFileSync } from "node:fs";
import type { Finding } from "../findings.ts";
import type { Result } from "./checks.ts";

/** Holds only the names of checks, models and errors. A detail may quote a message, a person or an address. */
export function reportOf(results: Result[], ordinary: Finding[], notes: string[]): string {
  const { version } = JSON.parse(readFileSync(new URL("../../../package.json", import.meta.url), "utf8")) as {
    version: string;
  };
  const marked = (mark: Finding[0]): number => ordinary.filter(([each]) => each === mark).length;
  const passed = results.filter(({ mark }) => mark === "ok").map(({ subject }) => subject);
  return [
    "----- Report: it holds no secret and no message text -----",
    [
      `Countersign ${version}`,
      `Node ${process.version}`,
      `${process.platform} ${process.arch}`,
      ...notes,
    ].join(", "),
    `doctor: ${marked("ok")} ok, ${marked("warn")} warn, ${marked("FAIL")} FAIL`,
    `ok: ${passed.join("; ") || "nothing"}`,
    ...results
      .filter(({ mark }) => mark !== "ok")
      .map(({ mark, subject, code }) => `${mark}: ${subject} (${code})`),
  ].join("\n");
}
