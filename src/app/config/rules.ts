import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import { isObject, type JsonObject } from "../../core/json.ts";
import type { Condition, Selector } from "../../core/policy.ts";
import {
  channel,
  duration,
  either,
  flag,
  listOf,
  approver,
  requester,
  section,
  text,
  wholeNumber,
  word,
} from "../../features/config-values.ts";

const scalars = listOf(
  z.union([z.string(), z.number(), z.boolean()], "Write a value, a list, or tests such as { gt: 100 }."),
);
const bound = z.number("Write a number, without quotes or separators.").optional();

const pattern = z.string().superRefine((source, context) => {
  try {
    new RegExp(source);
  } catch (error) {
    context.addIssue(messageOf(error));
  }
});

const condition: z.ZodType<Condition> = either(
  isObject,
  scalars
    .refine((values) => values.length > 0, "An empty list can never be met.")
    .transform((oneOf) => ({ oneOf })),
  section({
    gt: bound,
    gte: bound,
    lt: bound,
    lte: bound,
    not: scalars.optional(),
    present: flag.optional(),
    matches: pattern.optional(),
  } satisfies Record<Exclude<keyof Condition, "oneOf">, z.ZodType>).refine(
    (tests) => Object.keys(tests).length > 0,
    "Write at least one test.",
  ),
);

function selector(entry: z.ZodType<string>): z.ZodType<Selector> {
  const list = listOf(entry).refine((entries) => entries.length > 0, "An empty list can never be met.");
  return either(
    isObject,
    list.transform((only) => ({ only })),
    section({ not: list }).transform(({ not }) => ({ except: not })),
  ).default({} as never);
}

/** Keys that stand at the top of the config, and that a rule can replace for itself. */
export const timing = {
  expires: either(
    (value) => typeof value === "string" && /^never$/i.test(value.trim()),
    duration,
    word("never"),
  ).optional(),
  remind_after: duration.optional(),
  escalate: section({
    after: duration,
    to: listOf(approver, "Name who else may approve by then."),
  }).optional(),
};

const approvalKeys = {
  approvers: listOf(approver).optional(),
  quorum: wholeNumber.optional(),
  self_approval: flag.optional(),
  ...timing,
  grant: duration.optional(),
  preview: section({
    tool: z.string("Name a read-only tool."),
    args: z.record(z.string(), z.json()).default({}) as z.ZodType<JsonObject>,
  }).optional(),
};

export const rule = section({
  tools: listOf(z.string(), "Name the tools that this rule is about, such as [files.move_file].").refine(
    (tools) => tools.length > 0,
    "Name at least one tool.",
  ),
  when: z.record(z.string(), condition).default({}),
  agents: selector(z.string()),
  channels: selector(channel),
  requesters: selector(requester),
  decision: word("ask", "allow", "deny").default("ask"),
  reason: text.optional(),
  ...approvalKeys,
}).superRefine((given, context) => {
  const refuse = (key: string, message: string): void =>
    context.addIssue({ code: "custom", path: [key], message });
  if (given.decision === "allow") {
    for (const key of Object.keys(approvalKeys).filter((each) => each in given))
      refuse(key, "A rule that allows asks nobody. Remove this, or use `decision: ask`.");
  }
  if (given.grant && (given.quorum ?? 1) > 1)
    refuse("grant", "A grant never satisfies a quorum. Remove one of the two.");
});

const rate = { max: wholeNumber, per: duration };

export const limits = section({
  person: section(rate).optional(),
  tools: z
    .array(section({ tools: listOf(z.string(), "Name the tools that this limit is for."), ...rate }))
    .default([]),
});
