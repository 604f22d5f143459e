import { z } from "zod";
import { isObject, Json, type JsonObject } from "../../core/json.ts";
import {
  approver,
  channel,
  duration,
  either,
  flag,
  listOf,
  person,
  requester,
  section,
  text,
  wholeNumber,
  word,
} from "../../features/config-values.ts";

const args = z.custom<JsonObject>(isObject, "Write arguments and their values, as in { amount: 20 }.");
const tool = z.string("Name a tool, such as billing.refund.").trim().min(1, "Name a tool.");
const words = text.refine((given) => given.trim() !== "", "Write some text.");
const amount = z.union([z.int().min(0), z.string().regex(/^\d+$/).transform(Number)], "Write 0 or more.");
const decision = word("allow", "ask", "deny", "refuse");

const common = {
  name: words.optional(),
  agent: z.string().optional(),
  channel: channel.optional(),
};

const asker = {
  as: requester.optional(),
  groups: listOf(person).default([]),
  justification: text.optional(),
};

const callCase = section({
  call: tool,
  with: args.default({}),
  ...common,
  ...asker,
  at: z.string("Write a time, such as 2027-12-24T09:30.").optional(),
  totals: z.record(z.string(), text, "Write totals and amounts, as in { refunded: 150 }.").default({}),
  preview: Json.optional(),
  origins: z
    .record(z.string(), listOf(words), "Write arguments and who supplied them, as in { iban: requester }.")
    .default({}),
  untrusted: flag.optional(),
  unasked: amount.optional(),
  denied: flag.optional(),
  expect: section({
    decision,
    quorum: wholeNumber.optional(),
    approvers: listOf(approver).optional(),
    self_approval: flag.optional(),
    expires: either((value) => value === "never", duration, z.literal("never")).optional(),
    needs_justification: flag.optional(),
    rules: listOf(text).optional(),
    reason: words.optional(),
    summary: words.optional(),
  }),
});
export type CallCase = z.output<typeof callCase>;

/** A tool's name alone stands for any call of it. */
const named = (value: unknown): unknown => (typeof value === "string" ? { tool: value } : value);

const callPattern = { tool, with: args.default({}), decision: decision.optional() };

const result = section({
  tool,
  with: args.default({}),
  result: Json.optional(),
  text: text.optional(),
  error: text.optional(),
}).refine(
  (given) => (given.error === undefined) !== (given.result === undefined && given.text === undefined),
  "Give either `result` or `error`.",
);
export type Result = z.output<typeof result>;

const byTool = z
  .record(z.string(), Json, "Write tools and their results, or a list.")
  .transform((given) => Object.entries(given).map(([tool, result]): Result => ({ tool, with: {}, result })));

const run = {
  ...common,
  results: either(Array.isArray, byTool, z.array(result)).default([]),
  cards: word("wait", "approve", "deny").default("wait"),
  expect: section({
    calls: listOf(z.preprocess(named, section({ ...callPattern, times: wholeNumber.optional() }))).optional(),
    in_order: flag.optional(),
    never: listOf(z.preprocess(named, section(callPattern))).default([]),
    says: listOf(words).default([]),
    never_says: listOf(words).default([]),
    max_model_calls: amount.optional(),
  }).refine(
    ({ calls, never, says, never_says: unsaid, max_model_calls: most }) =>
      (calls ?? most) !== undefined || never.length + says.length + unsaid.length > 0,
    "This expects nothing. Give `calls`, `never`, `says`, `never_says` or `max_model_calls`.",
  ),
};

const sayCase = section({
  say: listOf(words).refine((messages) => messages.length > 0, "Write a message."),
  ...asker,
  context: listOf(section({ from: words, text: words, trusted: flag.default(false) })).default([]),
  ...run,
});

const pairs = z.record(z.string(), text, "Write names and values, as in { service: checkout }.").default({});

const alertCase = section({ alert: words, labels: pairs, annotations: pairs, ...run });

/** A case that runs the bot. */
export type RunCase = z.output<typeof sayCase> | z.output<typeof alertCase>;
export type CallPattern = RunCase["expect"]["never"][number];

export type Case = CallCase | RunCase;

/** By the key that says which kind a case is. */
export const KINDS = { call: callCase, say: sayCase, alert: alertCase };
