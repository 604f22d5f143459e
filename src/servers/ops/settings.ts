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
  .nullish();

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

/** Text that has the given form once `{service}` and `{environment}` are filled in. */
function template(form: z.ZodType<string, string>) {
  return z
    .string()
    .trim()
    .superRefine((value, context) => {
      const filled = value.replace(/\{(?:service|environment)\}/g, "x");
      const unknown = /\{\w+\}/.exec(filled)?.[0];
      const problem = unknown
        ? `${unknown} is not filled in here. Use {service} or {environment}`
        : form.safeParse(filled).error?.issues[0]?.message;
      if (problem) context.addIssue(problem);
    });
}

/** In YAML, a key with nothing after it is null. */
const orEmpty = <Value extends z.ZodType>(value: Value) => z.preprocess((given) => given ?? {}, value);

/** Every key is optional, since `defaults`, `environments` and a service each give some. */
const environment = orEmpty(
  z.strictObject({
    health_url: template(url).nullish(),
    labels: labelsSchema
      .refine((labels) => Object.keys(labels).length > 0, "Give a label, or leave the key out")
      .nullish(),
    error_rate_query: text.nullish(),
    kubernetes: z
      .strictObject({
        namespace: template(name).optional(),
        deployment: template(name).optional(),
        container: template(name).optional(),
        context: text.optional(),
      })
      .nullish(),
    github: z.strictObject({ repo: template(repo), environment: text.optional() }).nullish(),
    commands: z
      .strictObject({
        error_rate: command,
        recent_deploys: command,
        service_logs: command,
        restart_service: command,
        rollback_deploy: command,
        scale_service: command,
      })
      .nullish(),
    min_replicas: z.int().min(0).optional(),
    max_replicas: z.int().min(1).optional(),
  }),
);

const listOf = (item: z.ZodType<string>) =>
  z.preprocess((given) => (typeof given === "string" ? [given] : given), z.array(item));

const owner = z
  .string()
  .trim()
  .transform((entry) => (entry.includes("@") ? entry.toLowerCase() : entry.toUpperCase()))
  .refine(
    (entry) => /^(?:[UWS](?=.*\d)[A-Z\d]{2,}|\S*@\S+)$/.test(entry),
    'Give a Slack user id such as U0ALICE, a user group in quotes such as "@payments", or an email',
  );

const service = orEmpty(
  z.strictObject({
    description: text.optional(),
    owner: listOf(owner).optional(),
    depends_on: listOf(text).optional(),
    on_call: onCall.optional(),
    pagerduty_service: pagerDutyId.optional(),
    defaults: environment.optional(),
    environments: mapOf(name, environment).optional(),
  }),
);

const nameOrPattern = z
  .string()
  .regex(
    /^[a-z0-9*][a-z0-9*._-]*$/,
    "Use lower-case letters, digits, dots, dashes and underscores, and * in a pattern",
  );

export const settingsSchema = z.strictObject({
  services: mapOf(nameOrPattern, service).default({}),
  defaults: environment.optional(),
  environments: mapOf(name, environment).default({}),
  discover: z.boolean().default(false),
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
export type EnvironmentLayer = z.output<typeof environment>;
export type OnCallSettings = z.output<typeof onCall>;
export type Labels = z.output<typeof labelsSchema>;
