import { z } from "zod";
import { durationIn } from "../core/duration.ts";
import { didYouMean } from "../core/words.ts";

/** The kinds of value that the config's keys take, each read as people write it. */

const DURATION = "Write a duration with its unit, such as 90s, 30m, 24h or 30d.";

/** In milliseconds. */
export const duration = z.string(DURATION).transform((text, context) => {
  const ms = durationIn(text);
  if (!ms) context.addIssue(DURATION);
  else if (/^[\d.\s]+M\s*$/.test(text))
    context.addIssue("M could be minutes or months. Write 6m for minutes, or 180d for half a year.");
  return ms ?? 0;
});

export const flag = z.union([z.boolean(), z.stringbool()], "Write true or false.");

export const wholeNumber = z.coerce
  .number<number | string>("Write a whole number.")
  .int("Write a whole number.")
  .min(1, "Write 1 or more.");

/** The keys of a rate limit. */
export const rate = { max: wholeNumber, per: duration };

export const text = z.union([z.string(), z.number(), z.boolean()], "Write text.").transform(String);

/** One of some words, in any letter case. */
export function word<const Words extends readonly string[]>(...words: Words): z.ZodType<Words[number]> {
  const lower = (value: unknown): unknown => (typeof value === "string" ? value.trim().toLowerCase() : value);
  return z.preprocess(lower, z.enum(words, `Write one of: ${words.join(", ")}.`));
}

/** A list, or one item alone. */
export function listOf<Item extends z.ZodType>(
  item: Item,
  whenMissing?: string,
): z.ZodType<z.output<Item>[]> {
  return z.preprocess(
    (value) => (Array.isArray(value) || value === undefined ? value : [value]),
    z.array(item, whenMissing),
  );
}

/** The same for a list that must not be empty. */
export function oneOrMore<Item extends z.ZodType>(
  item: Item,
  whenEmpty = "An empty list can never be met.",
): z.ZodType<z.output<Item>[]> {
  return listOf(item).refine((list) => list.length > 0, whenEmpty);
}

/** Text that must have some shape once it is tidied. */
function shaped(shape: RegExp, fix: string, tidy: (text: string) => string): z.ZodType<string> {
  return z
    .string(fix)
    .transform((value) => tidy(value.trim()))
    .refine((value) => shape.test(value), fix);
}

/** Slack's ids are in capitals and hold a digit, which tells one typed in lower case from a name. */
const tidyName = (value: string): string =>
  /^[uwscg][a-z\d]*\d[a-z\d]*$/i.test(value)
    ? value.toUpperCase()
    : /^[@#]/.test(value)
      ? value.toLowerCase()
      : value;

const PERSON = String.raw`[UWS][A-Z\d]{2,}|@\S+`;
const PERSON_FIX =
  'Write a Slack user id such as U0ALICE (in Slack: profile, ⋮, Copy member ID), or a user group in quotes, such as "@sre".';

export const person = shaped(new RegExp(`^(?:${PERSON})$`), PERSON_FIX, tidyName);

/** `oncall` is whoever is on call at the click, and `oncall:next` the next in line. A service's name can follow either.
 * `owner` is the owner of the service that the call names, and `owner:SERVICE` that of one service. */
export const approver = shaped(
  new RegExp(`^(?:${PERSON}|oncall(?::[\\w.-]+){0,2}|owner(?::[\\w.-]+)?)$`),
  `${PERSON_FIX} Or write oncall or owner.`,
  (value) =>
    tidyName(value.replace(/^on-?call/i, "oncall").replace(/^owner.*/i, (owner) => owner.toLowerCase())),
);

export const userId = shaped(/^[UW][A-Z\d]{2,}$/, "Write a Slack user id such as U0ALICE.", tidyName);

export const requester = shaped(
  new RegExp(`^(?:${PERSON}|person|(?:client|alert|schedule)(?::.+)?)$`),
  `${PERSON_FIX} Other requesters are client, alert and schedule, each alone or with a name, as in client:editor.`,
  tidyName,
);

const CHANNEL_FIX =
  'Write a channel id such as C0OPS, or its name in quotes, such as "#ops". Without quotes, # starts a comment.';

export const channel = shaped(/^(?:[CG][A-Z\d]{2,}|#\S+)$/, CHANNEL_FIX, tidyName);

export const channelOrAll = shaped(/^(?:[CG][A-Z\d]{2,}|#\S+|\*)$/, CHANNEL_FIX, tidyName);

/** The name of a toolset or an agent. Two underscores in a row are kept for joining a toolset's name to a tool's. */
export const name = z
  .string()
  .regex(
    /^[A-Za-z][A-Za-z\d]*(?:[-_][A-Za-z\d]+)*$/,
    "Use letters and digits, with single - or _ between them.",
  );

/** The two forms of each `either`, for the JSON Schema. */
export const alternatives = new WeakMap<z.ZodType, z.ZodType[]>();

/** Reads a value with the schema that its form calls for. Unlike a union, it reports that schema's own errors. */
export function either<Plain extends z.ZodType, Full extends z.ZodType>(
  isFull: (value: unknown) => boolean,
  plain: Plain,
  full: Full,
): z.ZodType<z.output<Plain> | z.output<Full>> {
  const reader = z.unknown().transform((value, context) => {
    const result = (isFull(value) ? full : plain).safeParse(value);
    for (const issue of result.error?.issues ?? []) context.addIssue({ ...issue });
    return result.data as z.output<Plain> | z.output<Full>;
  });
  alternatives.set(reader, [plain, full]);
  return reader;
}

/** An object that refuses unknown keys, and offers the nearest one that it knows. */
export function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape);
  const explain = (key: string): string =>
    `Unknown key "${key}".${didYouMean(key, known) || ` The keys here are: ${known.join(", ")}.`}`;
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? issue.keys.map(explain).join(" ")
        : `Write keys and values here: ${known.join(", ")}.`,
  });
}
