import { z } from "zod";
import { asText, JsonObject } from "../../core/json.ts";
import type { Call, PlannedCall } from "../../core/thread.ts";

/** What triage made of a runbook's alert. Expressions know it as `verdict`. */
export const TriageVerdict = z.object({
  cause: z.string().nullable(),
  confidence: z.string().nullable(),
  /** The ops tool that the evidence supports, and its arguments. */
  fix: z.string().nullable(),
  args: JsonObject,
  /** The services whose deploys it weighed. */
  examined: z.array(z.string()),
  /** When a deploy of any other service would have had to be, to be a suspect. Unset if none can be. */
  suspect: z.object({ from: z.number(), to: z.number() }).optional(),
});
export type TriageVerdict = z.infer<typeof TriageVerdict>;

const ROLLBACK = "rollback_deploy";

export const isRollback = (tool: string | undefined): boolean => tool?.endsWith(`.${ROLLBACK}`) === true;

const serviceOf = ({ args }: PlannedCall): string => asText(args.service).trim().toLowerCase();

const LastDeploy = z.object({ deployed_at: z.string() });

/** Why a rollback must not be proposed. For a service that triage did not read, it goes by the runbook's own `reads`. */
export function objectionTo(call: PlannedCall, verdict: TriageVerdict, reads: Call[]): string | undefined {
  const [service, { suspect }] = [serviceOf(call), verdict];
  const isSupported =
    verdict.fix === ROLLBACK &&
    verdict.args.service === service &&
    verdict.args.expected_revision === call.args.expected_revision;
  if (isSupported) return undefined;
  if (suspect && !verdict.examined.includes(service)) {
    const read = reads.findLast(
      (each) => each.tool.endsWith(".recent_deploys") && serviceOf(each) === service,
    );
    const last = LastDeploy.safeParse(read?.outcome?.data).data;
    if (!last)
      return `Nothing has read when \`${service}\` was last deployed, so undoing that is not proposed. Have the runbook read its \`recent_deploys\` first.`;
    const at = Date.parse(last.deployed_at);
    if (at >= suspect.from && at <= suspect.to) return undefined;
  }
  return `The evidence does not blame the last deploy of \`${service}\`, so undoing it is not proposed.`;
}
