import { z } from "zod";
import { anyCase } from "../../choice.ts";
import { defineTool, type Tool } from "../../define-tool.ts";
import type { Ops } from "../operations.ts";
import { writes } from "./annotations.ts";

export function createTicket(ops: Ops): Tool {
  const onGitHub = ops.settings.tickets !== undefined;
  return defineTool({
    name: "create_ticket",
    description: "Opens a ticket, and records who asked for it and who approved it.",
    annotations: { ...writes({ destructive: false, idempotent: false }), openWorldHint: onGitHub },
    input: {
      title: z.string().trim().min(1).max(200),
      severity: anyCase(z.enum(["sev1", "sev2", "sev3"])).describe(
        "sev1: an outage. sev2: degraded. sev3: can wait",
      ),
      description: z
        .string()
        .trim()
        .max(10_000)
        .default("")
        .describe("What is wrong, the evidence, and what was tried"),
      ...ops.catalogue.optionalInput,
    },
    async run({ severity, ...args }, call) {
      const target = ops.catalogue.optionalTarget(args);
      const title = `[${severity}] ${args.title.replace(/\s+/g, " ")}`;
      const description = [target && `Service: ${target.title}`, args.description]
        .filter(Boolean)
        .join("\n\n");
      const { fileTicket } = await (onGitHub
        ? import("../backends/github-issues.ts")
        : import("../backends/task-tickets.ts"));
      const ticket = await fileTicket({ ...ops, call }, { title, description, severity });
      return {
        text: [`Opened #${ticket.id} in ${ticket.tracker}: ${title}`, ticket.url, ticket.note]
          .filter(Boolean)
          .join("\n"),
        data: {
          ...ticket,
          title,
          severity,
          requested_by: call.requester ?? null,
          approved_by: call.approvers,
        },
      };
    },
  });
}
