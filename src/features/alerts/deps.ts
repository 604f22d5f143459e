import type { Agent } from "../../core/planner.ts";
import type { Rate } from "../../core/policy.ts";
import type { Requester } from "../../core/request.ts";
import type { Runbook } from "../../planners/runbook/runbook.ts";
import type { Uses } from "../dependencies.ts";
import type { AlertEvent } from "./alert-event.ts";

/** How one channel's alerts are handled. Durations are in milliseconds. */
export interface AlertChannel {
  channel: string;
  agent: Agent;
  hasModel: boolean;
  /** Bot ids and app ids. Left out, every app's posts are read. */
  apps?: string[];
  resolvedWords: string[];
  foldFor: number;
  recheck: number;
  /** How long after a fix its alert may go on firing before the thread is told. */
  recoverWithin: number;
  /** How many investigations the agent starts. */
  limit: Rate;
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
