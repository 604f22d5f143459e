import { z } from "zod";
import { foldName } from "../../choice.ts";
import { defineTool, type Tool } from "../../define-tool.ts";
import { table } from "../../table-hints.ts";
import { isClusterWide, type Kind, KINDS } from "../backends/kubernetes-kinds.ts";
import type { Catalogue, Target } from "../catalogue.ts";
import { excerpt } from "../excerpt.ts";
import type { Ops } from "../operations.ts";
import { required } from "../required.ts";
import { READS } from "./annotations.ts";

// It becomes part of a path.
const objectName = z
  .string()
  .max(253)
  .regex(/^[a-z0-9][a-z0-9.-]*$/, "Give a Kubernetes name");

export function kubernetesStatus(ops: Ops): Tool {
  return defineTool({
    name: "kubernetes_status",
    description:
      "Says what Kubernetes finds wrong with a service, or with one object: why pods wait or died, readiness, scheduling, rollouts, volumes, nodes and warning events.",
    annotations: READS,
    input: {
      ...ops.catalogue.optionalInput,
      kind: z
        .enum(Object.keys(KINDS) as Kind[])
        .optional()
        .describe("With name, in place of service"),
      name: objectName.optional(),
      namespace: objectName.optional(),
    },
    async run({ kind, name, ...args }, call) {
      const { connect } = await import("../backends/kubernetes-api.ts");
      const { findWorkload, readObject } = await import("../backends/kubernetes-objects.ts");
      const { readStatus } = await import("../backends/kubernetes-status.ts");
      const isObject = kind && name && (args.namespace ?? isClusterWide(kind));
      if (args.service ? (kind ?? name ?? args.namespace) : !isObject)
        throw new Error("Give either service, or kind and name with their namespace.");
      const target = ops.catalogue.optionalTarget(args) ?? clusterOf(ops.catalogue, args);
      const own = required(target.kubernetes, `kubernetes for ${target.title}`);
      const [api, namespace] = [await connect({ ...ops, call, target }), args.namespace ?? own.namespace];
      const object = await (kind && name
        ? readObject(api, kind, namespace, name)
        : findWorkload(api, namespace, own.deployment));

      const { summary, troubles, unread } = await readStatus(api, namespace, object);
      const rows = troubles.map((trouble) => ({ ...trouble, detail: excerpt(trouble.detail) }));
      const notes = unread.map((why) => `Not all could be read: ${why}`);
      const lines = rows.map((row) =>
        [`${row.kind} ${row.name}`, row.reason, row.detail, row.since].filter(Boolean).join(" | "),
      );
      return {
        text: [`${summary}.`, ...lines, ...notes].join("\n"),
        data: {
          environment: target.environment,
          summary,
          rows,
          unread,
          notes,
          display: table(summary, "name", "kind", "reason", "detail", "since"),
        },
      };
    },
  });
}

/** An entry that runs in the object's cluster. The environment that the rules saw must be the one that is read. */
function clusterOf(catalogue: Catalogue, args: { environment?: string; namespace?: string }): Target {
  const all = catalogue.targets.filter((target) => target.kubernetes);
  const neighbours = all.filter((target) => target.kubernetes?.namespace === args.namespace);
  const candidates = neighbours.length > 0 ? neighbours : all;
  const found = candidates.filter(({ environment }) => environment === foldName(args.environment ?? ""));
  if (!found[0]) {
    const environments = new Set(candidates.map(({ environment }) => environment));
    throw new Error(`Set environment to one of: ${[...environments].join(", ")}.`);
  }
  if (new Set(found.map(({ kubernetes }) => kubernetes?.context)).size === 1) return found[0];
  throw new Error(`${found[0].environment} spans several clusters, so name a service.`);
}
