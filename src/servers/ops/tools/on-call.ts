import { defineTool, type Tool } from "../../define-tool.ts";
import type { CallContext, Ops, Responder } from "../operations.ts";
import { required } from "../required.ts";
import type { OnCallSettings } from "../settings.ts";
import { READS } from "./annotations.ts";
import { table } from "../../table-hints.ts";

export function whoIsOnCall(ops: Ops): Tool {
  const { settings, catalogue } = ops;
  return defineTool({
    name: "who_is_on_call",
    description: "Gives who is on call now, in escalation order, for the team or for one service.",
    annotations: READS,
    input: { service: catalogue.optionalInput.service },
    async run(args, call) {
      const service = args.service === undefined ? undefined : catalogue.service(args.service);
      const schedule = required(
        service?.on_call ?? settings.on_call,
        "a service that has on_call, or a top-level on_call",
      );
      const rows = await listResponders({ ...ops, call }, schedule);
      const title = service ? `On call for ${service.name}` : "On call";
      const lines =
        rows.length > 0
          ? [`${title}:`, ...rows.map(describe)]
          : [`${title}: nobody. The schedule has a gap.`];
      const display = table(title, "name", "level", "slack_id", "email", "until");
      return { text: lines.join("\n"), data: { service: service?.name ?? null, rows, display } };
    },
  });
}

async function listResponders(context: CallContext, schedule: OnCallSettings): Promise<Responder[]> {
  if (schedule.pagerduty_policy)
    return (await import("../backends/pagerduty.ts")).listOnCall(context, schedule.pagerduty_policy);
  return (await import("../backends/rotation.ts")).listRotation(schedule);
}

function describe({ level, name, slack_id, email, until }: Responder): string {
  return `${level}. ${[name, slack_id, email, until && `until ${until}`].filter(Boolean).join(", ")}`;
}
