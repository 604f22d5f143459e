import { z } from "zod";
import { defineTool, type Tool } from "../../define-tool.ts";
import { about, type Target } from "../catalogue.ts";
import type { ChangeGuard } from "../change-guard.ts";
import { checkRollback } from "../check-rollback.ts";
import { loadOperation, readDeploys } from "../choose-backend.ts";
import { HISTORY_LIMIT, type Ops } from "../operations.ts";
import { writes } from "./annotations.ts";

// Most revisions look like numbers, and clients send them as such.
const revision = z.preprocess(
  (value) => (Number.isSafeInteger(value) ? String(value) : value),
  z.string().trim().min(1).max(200),
);

export function restartService(ops: Ops, guard: ChangeGuard): Tool {
  return defineTool({
    name: "restart_service",
    description: "Restarts a service on the release it runs now. This does not undo a bad release.",
    annotations: writes({ destructive: true, idempotent: false }),
    input: ops.catalogue.input,
    check: (args, call) =>
      loadOperation("restart_service", { ...ops, call, target: ops.catalogue.target(args) }),
    async run(args, call) {
      const context = { ...ops, call, target: ops.catalogue.target(args) };
      const restart = await loadOperation("restart_service", context);
      const detail = await guard.run(context, "restart", () => restart(context));
      return {
        text: `Restarted ${context.target.title}. ${detail}`.trim(),
        data: { ...about(context.target), detail },
      };
    },
  });
}

export function rollbackDeploy(ops: Ops, guard: ChangeGuard): Tool {
  return defineTool({
    name: "rollback_deploy",
    description:
      "Returns a service to an earlier revision, unless it has changed since recent_deploys was read.",
    annotations: writes({ destructive: true, idempotent: true }),
    input: {
      ...ops.catalogue.input,
      to_revision: revision.describe("The revision to go to: usually previous_revision from recent_deploys"),
      expected_revision: revision.describe(
        "The revision that runs now: current_revision from recent_deploys",
      ),
    },
    async check({ to_revision: to, expected_revision: expected, ...args }, call) {
      const context = { ...ops, call, target: ops.catalogue.target(args) };
      await loadOperation("rollback_deploy", context);
      const deploys = await readDeploys(context, HISTORY_LIMIT).catch(() => undefined);
      if (deploys) checkRollback(context.target, deploys, { to, expected });
    },
    async run({ to_revision: to, expected_revision: expected, ...args }, call) {
      const context = { ...ops, call, target: ops.catalogue.target(args) };
      const rollBack = await loadOperation("rollback_deploy", context);
      const history = () => readDeploys(context, HISTORY_LIMIT);
      const detail = await guard.run(context, `rollback to ${to}`, () =>
        rollBack(context, { to, expected, history }),
      );
      return {
        text: `Rolled ${context.target.title} back from revision ${expected} to ${to}. ${detail}`.trim(),
        data: { ...about(context.target), from_revision: expected, to_revision: to, detail },
      };
    },
  });
}

export function scaleService(ops: Ops, guard: ChangeGuard): Tool {
  return defineTool({
    name: "scale_service",
    description: "Sets how many replicas of a service run.",
    annotations: writes({ destructive: true, idempotent: true }),
    input: { ...ops.catalogue.input, replicas: z.int().min(0).describe("The new total, not a difference") },
    async check({ replicas, ...args }, call) {
      const target = ops.catalogue.target(args);
      await loadOperation("scale_service", { ...ops, call, target });
      checkReplicas(target, replicas);
    },
    async run({ replicas, ...args }, call) {
      const context = { ...ops, call, target: ops.catalogue.target(args) };
      checkReplicas(context.target, replicas);
      const scale = await loadOperation("scale_service", context);
      const detail = await guard.run(context, `scale to ${replicas}`, () => scale(context, replicas));
      return {
        text: `Scaled ${context.target.title} to ${replicas}. ${detail}`.trim(),
        data: { ...about(context.target), replicas, detail },
      };
    },
  });
}

function checkReplicas({ title, min_replicas: least, max_replicas: most }: Target, replicas: number): void {
  if (replicas >= least && replicas <= most) return;
  throw new Error(
    `${title} may have ${least} to ${most} replicas. For ${replicas}, change min_replicas or max_replicas.`,
  );
}
