import { defineTool, type Tool } from "../../define-tool.ts";
import { about } from "../catalogue.ts";
import { backendOf } from "../choose-backend.ts";
import { OPERATION_NAMES, type Ops } from "../operations.ts";
import { table } from "../../table-hints.ts";

export function listServices({ catalogue, settings }: Ops): Tool {
  return defineTool({
    name: "list_services",
    description: "Lists the services and their environments, with the tools that work on each.",
    annotations: { readOnlyHint: true, openWorldHint: false },
    input: {},
    run() {
      const rows = catalogue.targets.map((target) => ({
        ...about(target),
        description: catalogue.service(target.service).description ?? null,
        owner: catalogue.service(target.service).owner ?? [],
        writable: target.writable,
        labels: target.labels,
        kubernetes: target.kubernetes
          ? { namespace: target.kubernetes.namespace, workload: target.kubernetes.deployment }
          : null,
        tools: [
          ...(target.health_url ? ["check_service_health"] : []),
          ...(target.kubernetes ? ["kubernetes_status"] : []),
          ...OPERATION_NAMES.filter((operation) => backendOf(operation, target, settings)),
        ],
      }));
      const lines = rows.map(({ service, environment, description, owner, tools }) => {
        const owners = owner.length > 0 && `owner ${owner.join(", ")}`;
        return [`${service} in ${environment}`, description, owners, tools.join(", ")]
          .filter(Boolean)
          .join(" | ");
      });
      return {
        text: [...lines, ...catalogue.problems].join("\n"),
        data: {
          default_environment: catalogue.defaultEnvironment ?? null,
          rows,
          notes: catalogue.problems,
          display: table("Services", "service", "environment", "description"),
        },
      };
    },
  });
}
