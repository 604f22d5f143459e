import { z } from "zod";
import type { Call, PlannedCall } from "../../core/thread.ts";
import type { Tool } from "../../core/tools.ts";
import { quoted } from "../../core/words.ts";

const text = z.string().nullish();
const Deploys = z.object({
  rows: z.array(z.object({ revision: z.string(), version: text, current: z.boolean(), by: text })),
});

/** The read that lists the deploys of the service which a write changed, if its toolset has one. */
export function readDeploys({ tool, args }: PlannedCall, tools: readonly Tool[]): PlannedCall | undefined {
  const name = `${tool.split(".", 1)[0]}.recent_deploys`;
  const { service, environment } = args;
  if (!service || !tools.some((each) => each.name === name && each.readOnly)) return undefined;
  return { tool: name, args: { service, ...(environment && { environment }) } };
}

/** A sentence about the build that the last of some calls found running, if it is new since the first. */
export function furtherDeploy(calls: Call[], read: PlannedCall): string | undefined {
  const readings = calls
    .filter(({ tool, args }) => tool === read.tool && args.service === read.args.service)
    .map(({ outcome }) => Deploys.safeParse(outcome?.data).data?.rows);
  const now = readings.pop()?.find(({ current }) => current);
  const [first, ...later] = readings.filter((rows) => rows !== undefined);
  if (!now || !first) return undefined;
  // A rollback or a restart gets a new revision in Kubernetes, but its build is one that was already listed.
  const known = [...first, ...later.flat().filter(({ current }) => current)];
  const build = now.version ?? now.revision;
  if (known.some(({ version, revision }) => (version ?? revision) === build)) return undefined;
  return `**A further deploy has gone out:** ${quoted(build, 100)}${now.by ? `, by ${quoted(now.by, 100)}` : ""}. What happens next may be its doing, and not the fix's.`;
}
