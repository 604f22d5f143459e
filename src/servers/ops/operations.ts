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

export interface TargetContext extends CallContext {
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
  error_rate(context: TargetContext, seconds: number): Promise<number | null>;
  /** Newest first. It may return more than `limit`. */
  recent_deploys(context: TargetContext, limit: number): Promise<Deploy[]>;
  service_logs(context: TargetContext, query: LogQuery): Promise<Logs>;
  restart_service(context: TargetContext): Promise<string>;
  rollback_deploy(context: TargetContext, rollback: Rollback): Promise<string>;
  scale_service(context: TargetContext, replicas: number): Promise<string>;
}

export type Operation = keyof Operations;

interface Traits {
  /** In order of preference, after a command, which can stand in for any of them. */
  backends: ("prometheus" | "kubernetes" | "github")[];
  /** What a command may be given. None is free text: each is a number or a listed revision. */
  placeholders: string[];
  /** A command that changes something must use the first placeholder, or it would not do what its card showed. */
  changes?: true;
}

export const OPERATIONS: Record<Operation, Traits> = {
  error_rate: { backends: ["prometheus"], placeholders: ["seconds"] },
  recent_deploys: { backends: ["kubernetes", "github"], placeholders: ["limit"] },
  service_logs: { backends: ["kubernetes", "github"], placeholders: ["lines", "seconds"] },
  restart_service: { backends: ["kubernetes"], placeholders: [], changes: true },
  rollback_deploy: {
    backends: ["kubernetes"],
    placeholders: ["to_revision", "expected_revision"],
    changes: true,
  },
  scale_service: { backends: ["kubernetes"], placeholders: ["replicas"], changes: true },
};

export const OPERATION_NAMES = Object.keys(OPERATIONS) as Operation[];

/** How far back a rollback can reach. */
export const HISTORY_LIMIT = 30;
