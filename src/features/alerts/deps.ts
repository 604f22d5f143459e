import type { Agent } from "../../core/planner.ts";
import type { Requester } from "../../core/request.ts";
import type { Runbook } from "../../planners/runbook/runbook.ts";
import type { Uses } from "../dependencies.ts";
import type { Asker } from "../oncall/ops.ts";
import type { AlertEvent } from "./alert-event.ts";
import type { TriageSettings } from "./config.ts";

/** How one channel's alerts are handled. */
export interface AlertChannel extends TriageSettings {
  channel: string;
  agent: Agent;
  hasModel: boolean;
  /** Those that its agent can use. */
  runbooks: Runbook[];
}

export interface AlertDeps extends Uses<
  "engine" | "store" | "board" | "directory" | "catalogue" | "lookUp" | "logger"
> {
  /** By channel id. */
  channels: Map<string, AlertChannel>;
}

/** The name goes on cards and into a model's prompt, and any app can choose it, so it is sanitised. */
export function requesterFor({ name }: Pick<AlertEvent, "name">): Requester {
  return { kind: "alert", id: name.replace(/[^\p{L}\d.-]+/gu, "_").slice(0, 40) };
}

export function askerFor({ agent, channel }: AlertChannel, event: AlertEvent, thread: string): Asker {
  return { agent, channel, requester: requesterFor(event), thread };
}
