import { SpanKind, type Attributes } from "@opentelemetry/api";
import type { Activity } from "./activities.ts";

/** A span, with keys for itself and its parent that are the same on every process. */
export interface SpanPlan {
  name: string;
  key: string;
  /** Left out, it is the root. */
  parent?: string;
  kind?: SpanKind;
  attributes: Attributes;
  error?: string;
}

export const ROOT = "run";

/** Going by the name. Any other model is reached through OpenAI's API, whoever serves it. */
function providerOf(model: string): string {
  if (/^(?:models\/)?gem(?:ini|ma)-/.test(model)) return "gcp.gen_ai";
  return model.startsWith("claude-") ? "anthropic" : "openai";
}

/** An activity in the terms of OpenTelemetry's GenAI conventions, where they have any for it. */
export function planSpan(activity: Activity): SpanPlan {
  switch (activity.kind) {
    case "run":
      return {
        name: `invoke_agent ${activity.agent}`,
        key: ROOT,
        attributes: {
          "gen_ai.operation.name": "invoke_agent",
          "gen_ai.agent.name": activity.agent,
          "countersign.planner": activity.planner,
          "countersign.requester.kind": activity.requester,
          "countersign.outcome": activity.outcome,
        },
        error: activity.outcome === "failed" ? "failed" : undefined,
      };
    case "queue":
      return { name: "queue", key: "queue", parent: ROOT, attributes: {} };
    case "model": {
      const { model, usage } = activity;
      return {
        name: `chat ${model}`,
        key: `chat ${activity.from}`,
        parent: ROOT,
        kind: SpanKind.CLIENT,
        attributes: {
          "gen_ai.operation.name": "chat",
          "gen_ai.provider.name": providerOf(model),
          "gen_ai.request.model": model,
          "gen_ai.usage.input_tokens": usage.input,
          "gen_ai.usage.cache_read.input_tokens": usage.cached,
          "gen_ai.usage.output_tokens": usage.output,
        },
      };
    }
    case "tool": {
      const { tool, call, write, outcome } = activity;
      return {
        name: `execute_tool ${tool}`,
        key: call,
        parent: ROOT,
        attributes: {
          "gen_ai.operation.name": "execute_tool",
          "gen_ai.tool.name": tool,
          "gen_ai.tool.call.id": call,
          "countersign.tool.write": write,
          "countersign.outcome": outcome,
        },
        error: outcome === "failed" || outcome === "unknown" ? outcome : undefined,
      };
    }
    case "approval": {
      const { tool, approval, outcome } = activity;
      return {
        name: `approval ${tool}`,
        key: approval,
        parent: ROOT,
        attributes: { "countersign.approval.id": approval, "countersign.outcome": outcome },
      };
    }
    case "click": {
      const { approval, user, act } = activity;
      return {
        name: "click",
        key: `${approval} ${user} ${act}`,
        parent: approval,
        attributes: { "user.id": user, "countersign.act": act },
      };
    }
  }
}
