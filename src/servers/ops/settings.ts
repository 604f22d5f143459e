import { z } from "zod";
import { timeZoneSchema } from "../time-zone.ts";
import { duration } from "./duration.ts";

const name = z
  .string()
  .regex(/^[a-z0-9][a-z0-9._-]*$/, "Use lower-case letters, digits, dots, dashes and underscores");
const text = z.string().trim().min(1, "Give a value, or leave the key out");
const url = z.url({ protocol: /^https?$/, error: "Give a URL that starts with http:// or https://" });
const repo = z.string().regex(/^[\w.-]+\/[\w.-]+$/, "Write the repository as owner/name");
const headers = z.record(z.string(), z.string()).default({});
const pagerDutyId = z
  .string()
  .regex(/^[A-Z0-9]+$/, "Give the id from PagerDuty's address bar, such as PABC123");
const slackId = z.string().regex(/^[UW][A-Z0-9]+$/, "Give a Slack user id, such as U0ALICE");

/** A map whose bad keys are explained; zod's own message for one does not say what is wrong. */
function mapOf<Value extends z.ZodType>(key: z.ZodString, value: Value) {
  return z.record(key, value, {
    error: (issue) => (issue.code === "invalid_key" ? issue.issues[0]?.message : undefined),
  });
}

function atLeastOne<Value extends z.ZodType>(value: Value, message: string) {
  return mapOf(name, value)
    .refine((map) => Object.keys(map).length > 0, message)
    .prefault({});
}

export const labelsSchema = mapOf(
  z.string().regex(/^[a-zA-Z_]\w*$/, "A label's name has only letters, digits and underscores"),
  z.string().min(1).max(500),
);

export const windowSchema = duration("1s", "24h");

const query = z.union([text, z.literal(false)], "Give a PromQL query, or false for none");

const command = z
  .array(
    z.union([z.string(), z.number()]).transform(String),
    "Write the command as a list: [program, argument, …]",
  )
  .min(1, "Name the program to run")
  .optional();

const person = z.preprocess(
  (value) => (typeof value === "string" ? { [value.includes("@") ? "email" : "slack_id"]: value } : value),
  z
    .strictObject({ name: text.optional(), slack_id: slackId.optional(), email: z.email().optional() })
    .refine((given) => given.slack_id ?? given.email, "Give a slack_id or an email"),
);

const onCall = z
  .strictObject({
    pagerduty_policy: pagerDutyId.optional(),
    rotation: z.array(person).min(1).optional(),
    starts: z
      .string()
      .transform((time) => time.replace(" ", "T"))
      .pipe(z.iso.datetime({ local: true, error: "Write the first shift's start like 2027-01-04 09:00" }))
      .refine((time) => !time.endsWith("Z"), "Leave out the Z, and set timezone")
      .optional(),
    shift: duration("1h", "52w").prefault("1w"),
    timezone: timeZoneSchema.default("UTC"),
  })
  .refine((given) => !given.pagerduty_policy !== !given.rotation, "Give either rotation or pagerduty_policy");

const environment = z.strictObject({
  health_url: url.optional(),
  labels: labelsSchema
    .refine((labels) => Object.keys(labels).length > 0, "Give a label, or leave the key out")
    .optional(),
  error_rate_query: text.optional(),
  kubernetes: z
    .strictObject({
      namespace: name,
      deployment: name.optional(),
      container: name.optional(),
      context: text.optional(),
    })
    .optional(),
  github: z.strictObject({ repo, environment: text.optional() }).optional(),
  commands: z
    .strictObject({
      error_rate: command,
      recent_deploys: command,
      service_logs: command,
      restart_service: command,
      rollback_deploy: command,
      scale_service: command,
    })
    .default({}),
  min_replicas: z.int().min(0).default(1),
  max_replicas: z.int().min(1).default(50),
});

const service = z.strictObject({
  description: text.optional(),
  depends_on: z.array(text).optional(),
  on_call: onCall.optional(),
  pagerduty_service: pagerDutyId.optional(),
  environments: atLeastOne(environment, "Add an environment, such as production"),
});

export const settingsSchema = z.strictObject({
  services: atLeastOne(service, "Add at least one service, as docs/ops-server.md shows"),
  default_environment: name.optional(),
  timeout: duration("50ms", "5m").prefault("10s"),
  error_rate_window: windowSchema.prefault("2m"),
  signals: mapOf(name, query).default({}),
  dependencies: query.optional(),
  cause_window: duration("1m", "7d").prefault("2h"),
  command_timeout: duration("50ms", "30m").prefault("45s"),
  command_env: z.record(z.string(), z.string()).default({}),
  kubeconfig: text.optional(),
  prometheus: z.strictObject({ url, headers, error_rate_query: text.optional() }).optional(),
  alertmanager: z
    .strictObject({ url, headers, max_silence: duration("1m", "52w").prefault("24h") })
    .optional(),
  github: z.strictObject({ token: text, url: url.default("https://api.github.com") }).optional(),
  pagerduty: z
    .strictObject({ token: text, from: z.email().optional(), url: url.default("https://api.pagerduty.com") })
    .optional(),
  on_call: onCall.optional(),
  tickets: z.strictObject({ github_repo: repo, labels: z.array(text).default([]) }).optional(),
});

export type Settings = z.output<typeof settingsSchema>;
export type ServiceSettings = z.output<typeof service>;
export type EnvironmentSettings = z.output<typeof environment>;
export type OnCallSettings = z.output<typeof onCall>;
export type Labels = z.output<typeof labelsSchema>;
