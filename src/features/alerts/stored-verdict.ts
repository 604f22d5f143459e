import { z } from "zod";
import type { Step } from "../../core/thread.ts";

/** The cause and the fix that a triage report gave, as Markdown. Either is left out if there was none. */
export const StoredVerdict = z.object({ cause: z.string().optional(), fix: z.string().optional() });
type StoredVerdict = z.infer<typeof StoredVerdict>;

/** Undefined if the step is no report, as when triage was stopped. */
export function verdictIn(report: Pick<Step, "memo"> | undefined): StoredVerdict | undefined {
  return StoredVerdict.safeParse(report?.memo).data;
}
