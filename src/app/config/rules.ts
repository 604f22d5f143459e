import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import { isObject } from "../../core/json.ts";
import type { Condition, Selector } from "../../core/policy.ts";
import { isWellFormed } from "../../engine/rules/templates.ts";
import { during } from "./during.ts";
import {
  approver,
  channel,
  duration,
  either,
  flag,
  listOf,
  name,
  oneOrMore,
  rate,
  requester,
  section,
  text,
  wholeNumber,
  word,
} from "../../features/config-values.ts";

const scalar = z.union(
  [z.string(), z.number(), z.boolean()],
  "Write a value, a list, or tests such as { gt: 100 }.",
);
const bound = z.number("Write a number, without quotes or separators.").optional();

const bounds = { gt: bound, gte: bound, lt: bound, lte: bound };
const hasTest = (tests: object): boolean => Object.keys(tests).length > 0;
const path = z.string("Name an argument.").trim().min(1, "Name an argument.");

const pattern = z.string().superRefine((source, context) => {
  try {
    new RegExp(source);
  } catch (error) {
    context.addIssue(messageOf(error));
  }
});

const condition: z.ZodType<Condition> = either(
  isObject,
  oneOrMore(scalar).transform((oneOf) => ({ oneOf })),
  section({
    ...bounds,
    not: listOf(scalar).optional(),
    present: flag.optional(),
    matches: pattern.optional(),
  } satisfies Record<Exclude<keyof Condition, "oneOf">, z.ZodType>).refine(
    hasTest,
    "Write at least one test.",
  ),
);

const conditions = z.record(z.string(), condition);

function selector(entry: z.ZodType<string>): z.ZodType<Selector> {
  const list = oneOrMore(entry);
  return either(
    isObject,
    list.transform((only) => ({ only })),
    section({ not: list }).transform(({ not }) => ({ except: not })),
  ).default({} as never);
}

/** Keys that stand at the top of the config, and that a rule can replace for itself. */
export const defaults = {
  self_approval: flag.optional(),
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

const approverTable = section({
  by: path,
  table: z
    .record(
      z.string(),
      oneOrMore(approver, "Name at least one approver."),
      "Write each value with its approvers.",
    )
    .refine(hasTest, "Write each value with its approvers."),
  otherwise: listOf(approver).optional(),
});

const approvalKeys = {
  approvers: either(isObject, listOf(approver), approverTable).optional(),
  quorum: wholeNumber.optional(),
  ...defaults,
  grant: duration.optional(),
  varies: listOf(path).optional(),
};

const label = text.pipe(z.string().trim().min(1, "Write what to ask for, such as Ticket number."));

/** `true`, what to ask for, or that with a pattern. */
const justification = either(
  isObject,
  z.union([
    flag.transform((wanted) => (wanted ? { label: "Reason" } : undefined)),
    label.transform((given) => ({ label: given })),
  ]),
  section({ label: label.default("Reason"), matches: pattern.optional() }),
);

function toolList(whenMissing: string): z.ZodType<string[]> {
  return listOf(z.string(), whenMissing).refine((tools) => tools.length > 0, "Name at least one tool.");
}

export const total = section({
  tools: toolList("Name the tools whose calls count towards this total."),
  sum: path.optional(),
  by: listOf(path).default([]),
  per: duration,
  only: word("unasked").optional(),
});

export const rule = section({
  id: text
    .pipe(name)
    .refine((id) => id !== "approval" && id !== "read_only", "The audit uses this word. Choose another id.")
    .optional(),
  tools: toolList("Name the tools that this rule is about, such as [files.move_file]."),
  when: conditions.default({}),
  totals: z.record(z.string(), section(bounds).refine(hasTest, "Write at least one test.")).default({}),
  origins: z
    .record(z.string(), oneOrMore(z.string(), "Name `requester`, or a tool."))
    .refine(hasTest, "Write each argument with who may supply it, such as { iban: [requester] }.")
    .optional(),
  during: during.optional(),
  preview: section({
    tool: z.string("Name a read-only tool."),
    args: z.record(z.string(), z.json()).default({}),
    when: conditions.refine(hasTest, "Write at least one test.").optional(),
  }).optional(),
  agents: selector(z.string()),
  channels: selector(channel),
  requesters: selector(requester),
  decision: word("ask", "allow", "deny").default("ask"),
  reason: text.optional(),
  justification: justification.optional(),
  summary: text
    .refine(
      isWellFormed,
      "Write each value as {{name}}, {{amount | money currency}} or {{amount | money currency minor}}.",
    )
    .optional(),
  ...approvalKeys,
}).superRefine((given, context) => {
  const refuse = (key: string, message: string): void =>
    context.addIssue({ code: "custom", path: [key], message });
  if (given.decision === "allow") {
    for (const key of Object.keys(approvalKeys).filter((each) => each in given))
      refuse(key, "A rule that allows asks nobody. Remove this, or use `decision: ask`.");
    if (given.preview && !given.preview.when)
      refuse(
        "preview",
        "A rule that allows asks nobody, so its preview needs a `when`. Add one, or remove this.",
      );
  }
  if (given.decision === "deny" && given.justification)
    refuse(
      "justification",
      "No justification gets past a rule that denies. Remove this, or use `decision: ask`.",
    );
  if (given.varies && !given.grant) refuse("varies", "This says what may differ under a grant. Add `grant`.");
  if (given.grant && (given.quorum ?? 1) > 1)
    refuse("grant", "A grant never satisfies a quorum. Remove one of the two.");
});

export const limits = section({
  person: section(rate).optional(),
  tools: z
    .array(section({ tools: listOf(z.string(), "Name the tools that this limit is for."), ...rate }))
    .default([]),
});
