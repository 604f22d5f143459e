import pRetry from "p-retry";
import { z } from "zod";
import { attribution } from "../../call.ts";
import { Refusal } from "../api.ts";
import { checkRollback } from "../check-rollback.ts";
import type { Operations, TargetContext } from "../operations.ts";
import { callMarker, confirmWrite } from "../confirm-write.ts";
import { readWorkload, type Template, type Workload } from "./kubernetes-api.ts";
import { CHANGE_CAUSE, readHistory, RESTARTED_AT } from "./kubernetes-history.ts";
import { readLogs } from "./kubernetes-logs.ts";

const CALLS = "countersign/calls";
const CALLS_KEPT = 10;

type Edit = { template: Template; cause: string } | { replicas: number };

export const operations: Omit<Operations, "error_rate"> = {
  recent_deploys: async (context) => readHistory(await readWorkload(context)),

  service_logs: readLogs,

  restart_service: (context) =>
    change(context, async ({ deployment }) => {
      const { template } = deployment.spec;
      const annotations = { ...template.metadata.annotations, [RESTARTED_AT]: new Date().toISOString() };
      return { template: { ...template, metadata: { ...template.metadata, annotations } }, cause: "Restart" };
    }),

  rollback_deploy: (context, rollback) =>
    change(context, async (workload) => {
      const { template } = checkRollback(context.target, await readHistory(workload), rollback);
      return { template, cause: `Rollback from revision ${rollback.expected} to ${rollback.to}` };
    }),

  scale_service: (context, replicas) => change(context, async () => ({ replicas })),
};

/**
 * Each patch holds only if the Deployment is as it was just read, and leaves the call's marker on
 * it. So an attempt can be repeated, even while an earlier one is in flight, and land only once.
 */
function change(context: TargetContext, plan: (workload: Workload) => Promise<Edit>): Promise<string> {
  const marker = callMarker(context.call);
  const attempt = async () => {
    const workload = await readWorkload(context);
    const calls = workload.deployment.metadata.annotations[CALLS]?.split(" ") ?? [];
    if (!calls.includes(marker)) await patch(context, workload, await plan(workload), [...calls, marker]);
    return "Kubernetes accepted the change and is rolling it out; recent_deploys shows how far it is.";
  };
  // 422 is a failed test: something else, such as an autoscaler, wrote between the read and the patch.
  const shouldRetry = ({ error }: { error: Error }) => error instanceof Refusal && error.status === 422;
  return confirmWrite(() => pRetry(attempt, { retries: 2, minTimeout: 50, shouldRetry }), attempt);
}

async function patch(
  context: TargetContext,
  { api, path, deployment }: Workload,
  edit: Edit,
  calls: string[],
): Promise<void> {
  const { metadata, spec } = deployment;
  const annotations: Record<string, string> = { [CALLS]: calls.slice(-CALLS_KEPT).join(" ") };
  if ("template" in edit) {
    if (spec.paused) {
      throw new Error(
        `${context.target.title} is paused and would roll nothing out. Run kubectl rollout resume first.`,
      );
    }
    annotations[CHANGE_CAUSE] = `${edit.cause}. ${attribution(context.call)}`;
  }
  const steps = [
    { op: "test", path: "/metadata/generation", value: metadata.generation },
    ...(Object.keys(metadata.annotations).length === 0
      ? [{ op: "add", path: "/metadata/annotations", value: {} }]
      : []),
    ...Object.entries(annotations).map(([name, value]) => ({
      op: "add",
      path: `/metadata/annotations/${name.replace("/", "~1")}`,
      value,
    })),
    "template" in edit
      ? { op: "replace", path: "/spec/template", value: edit.template }
      : { op: "replace", path: "/spec/replicas", value: edit.replicas },
  ];
  const reply = z.object({ kind: z.literal("Deployment") });
  await api.write("PATCH", path, steps, reply, "application/json-patch+json");
}
