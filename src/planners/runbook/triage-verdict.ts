import { z } from "zod";
import { asText, JsonObject } from "../../core/json.ts";
import type { PlannedCall } from "../../core/thread.ts";

/** What triage made of a runbook's alert. Expressions know it as `verdict`. */
export const TriageVerdict = z.object({
  cause: z.string().nullable(),
  confidence: z.string().nullable(),
  /** The ops tool that the evidence supports, and its arguments. */
  fix: z.string().nullable(),
  args: JsonObject,
  /** The services whose deploys it weighed. */
  examined: z.array(z.string()),
});
export type TriageVerdict = z.infer<typeof TriageVerdict>;

const ROLLBACK = "rollback_deploy";

export const isRollback = (tool: string | undefined): boolean => tool?.endsWith(`.${ROLLBACK}`) === true;

/** Why a rollback must not be proposed, if triage weighed that service's deploys and does not blame the last. */
export function objectionTo({ args }: PlannedCall, verdict: TriageVerdict): string | undefined {
  const service = asText(args.service).trim().toLowerCase();
  const isSupported =
    verdict.fix === ROLLBACK &&
    verdict.args.service === service &&
    verdict.args.expected_revision === args.expected_revision;
  if (isSupported || !verdict.examined.includes(service)) return undefined;
  return `The evidence does not blame the last deploy of \`${service}\`, so undoing it is not proposed.`;
}
