import { z } from "zod";
import { messageOf } from "../tool-error.ts";
import { connect } from "./backends/kubernetes-api.ts";
import { ANY_SERVICE, type Discovered, type Target } from "./catalogue.ts";
import type { CallContext, TargetContext } from "./operations.ts";
import { required } from "./required.ts";

const KINDS = ["deployments", "statefulsets", "daemonsets"];
const MOST_WORKLOADS = 2000;

const page = z.object({
  metadata: z.object({ continue: z.string().optional() }).prefault({}),
  items: z.array(z.object({ metadata: z.object({ name: z.string(), namespace: z.string() }) })),
});

type Workload = z.output<typeof page>["items"][number]["metadata"];

/** Finds the workloads in each environment's namespace. What cannot be listed is named, and the rest still found. */
export async function discover(context: CallContext): Promise<Discovered> {
  const found: Discovered = { workloads: [], problems: [] };
  const lists = context.catalogue.templates.flatMap((target) =>
    KINDS.map(async (kind) => {
      try {
        for (const workload of await list({ ...context, target }, kind)) {
          const service = serviceOf(workload, target);
          if (service) found.workloads.push({ service, environment: target.environment });
        }
      } catch (error) {
        found.problems.push(`Could not list the ${kind} of ${target.environment}: ${messageOf(error)}`);
      }
    }),
  );
  await Promise.all(lists);
  return found;
}

async function list(context: TargetContext, kind: string): Promise<Workload[]> {
  const api = await connect(context);
  const { namespace } = required(context.target.kubernetes, "kubernetes");
  // Where each service has a namespace of its own, the whole cluster is listed.
  const path = `/apis/apps/v1${namespace.includes(ANY_SERVICE) ? "" : `/namespaces/${namespace}`}/${kind}`;
  const workloads: Workload[] = [];
  let next: string | undefined;
  do {
    if (workloads.length >= MOST_WORKLOADS) throw new Error(`There are over ${MOST_WORKLOADS}.`);
    const { items, metadata } = await api.get(path, page, { limit: 100, ...(next && { continue: next }) });
    workloads.push(...items.map((item) => item.metadata));
    next = metadata.continue;
  } while (next);
  return workloads;
}

/** The service whose settings would lead to this workload, if there is one. */
function serviceOf({ name, namespace }: Workload, { kubernetes }: Target): string | undefined {
  const template = kubernetes?.deployment ?? ANY_SERVICE;
  const [prefix = "", suffix = ""] = template.split(ANY_SERVICE);
  const service = name.slice(prefix.length, name.length - suffix.length);
  const fill = (text = "") => text.replaceAll(ANY_SERVICE, service);
  const fits =
    /^[a-z0-9]/.test(service) && fill(template) === name && fill(kubernetes?.namespace) === namespace;
  return fits ? service : undefined;
}
