import { z } from "zod";
import { Labels } from "./labels.ts";

/** The parts of the ops server's results that triage reads. Times become epoch milliseconds. */

const text = z.string().nullish();
const time = text.transform((iso) => (iso && Date.parse(iso)) || undefined);

export const Health = z.object({
  healthy: z.boolean(),
  status: z.string(),
  http_status: z.number().nullable(),
  detail: z.string(),
});
export type Health = z.output<typeof Health>;

export const ErrorRate = z.object({ percent: z.number().nullable(), window_seconds: z.number() });
export type ErrorRate = z.output<typeof ErrorRate>;

export const Deploys = z.object({
  previous_revision: text,
  rolled_back_from: text,
  /** When the current build arrived, restarts and rollbacks aside. */
  deployed_at: time,
  age_minutes: z.number().nullish(),
  rows: z.array(
    z.object({
      revision: z.string(),
      version: z.string(),
      current: z.boolean(),
      status: z.string(),
      deployed_at: time,
      age_minutes: z.number().nullish(),
      by: text,
      description: text,
    }),
  ),
});
export type Deploys = z.output<typeof Deploys>;

export const Logs = z.object({
  lines: z.number(),
  errors: z.number(),
  rows: z.array(
    z.object({
      level: z.string(),
      count: z.number(),
      trend: text,
      ongoing: z.boolean(),
      first_seen: time,
      example: z.string(),
      unreachable: text,
      sources: z.array(z.string()).optional(),
    }),
  ),
});
export type Logs = z.output<typeof Logs>;

export const Kubernetes = z.object({
  summary: z.string(),
  unread: z.array(z.string()),
  rows: z.array(
    z.object({
      kind: z.string(),
      name: z.string(),
      reason: z.string(),
      detail: z.string(),
      since: time,
      source: z.string(),
    }),
  ),
});
export type Kubernetes = z.output<typeof Kubernetes>;

export const Expression = z.object({
  expression: z.string(),
  metrics: z.array(z.string()),
  value: z.number().nullable(),
  turned_at: time,
  began_at: time,
});
export type Expression = z.output<typeof Expression>;

export const Causes = z.object({
  cause: text,
  confidence: z.enum(["high", "medium", "low"]).nullable().catch("low"),
  compared: z.object({ services: z.number(), step_seconds: z.number() }),
  normal: z.array(z.object({ service: z.string() })),
  chart: z.object({ title: z.string(), rows: z.array(z.json()) }).nullable(),
  rows: z.array(
    z.object({
      service: z.string(),
      onset: time,
      evidence: z.string(),
      changes: z.array(
        z.object({ signal: z.string(), before: z.number().nullable(), after: z.number().nullable() }),
      ),
    }),
  ),
});
export type Causes = z.output<typeof Causes>;

export const Alerts = z.object({
  rows: z.array(z.object({ labels: Labels, state: z.string(), started_at: time })),
});
