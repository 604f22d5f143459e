import type { Host } from "../bundled.ts";
import type { Call } from "../call.ts";
import type { Catalogue, Target } from "./catalogue.ts";
import type { Labels, Settings } from "./settings.ts";

export interface Ops {
  settings: Settings;
  host: Host;
  catalogue: Catalogue;
}

/** One call, with all that a back end needs to serve it. */
export interface CallContext extends Ops {
  call: Call;
}

export interface TargetJob extends CallContext {
  target: Target;
}

export interface Deploy {
  revision: string;
  /** For people: an image, a tag or a branch. */
  version: string;
  /** The same for two revisions that run the same thing, as a restart leaves them. */
  build: string;
  current: boolean;
  status: "pending" | "progressing" | "succeeded" | "failed" | "replaced";
  deployed_at: string | null;
  by: string | null;
  description: string | null;
}

export interface LogQuery {
  lines: number;
  seconds: number;
  previous: boolean;
  /** Whether the lines are to be grouped, and so taken for what the service logs. */
  patterns: boolean;
}

export interface Logs {
  /** Oldest first. */
  rows: { time: string | null; source: string; line: string }[];
  /** What was left out or could not be read. */
  notes: string[];
}

export interface Rollback {
  to: string;
  expected: string;
  /** Reads the deploys, for a back end that keeps no history of its own. */
  history(): Promise<Deploy[]>;
}

export interface Alert {
  labels: Labels;
  annotations: Record<string, string>;
  state: "firing" | "pending" | "silenced" | "inhibited";
  started_at: string;
  fingerprint: string | null;
}

export interface Responder {
  /** 1 is asked first. */
  level: number;
  name: string | null;
  slack_id: string | null;
  email: string | null;
  until: string | null;
}

export interface Ticket {
  title: string;
  description: string;
  severity: "sev1" | "sev2" | "sev3";
}

export interface FiledTicket {
  id: number;
  tracker: string;
  url: string | null;
  note: string | null;
}

/** What more than one back end can do for a target. A change returns a remark on how it went. */
export interface Operations {
  /** A fraction from 0 to 1, or null for no data. */
  error_rate(context: TargetJob, seconds: number): Promise<number | null>;
  /** Newest first. It may return more than `limit`. */
  recent_deploys(context: TargetJob, limit: number): Promise<Deploy[]>;
  service_logs(context: TargetJob, query: LogQuery): Promise<Logs>;
  restart_service(context: TargetJob): Promise<string>;
  rollback_deploy(context: TargetJob, rollback: Rollback): Promise<string>;
  scale_service(context: TargetJob, replicas: number): Promise<string>;
}

export type Operation = keyof Operations;

/** How far back a rollback can reach. */
export const HISTORY_LIMIT = 30;
