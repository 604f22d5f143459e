import { z } from "zod";

export const chars = (max: number) => z.string().min(1).max(max);

export const id = chars(255).optional();

export const oneTo = <Item extends z.ZodType>(max: number, item: Item) => z.array(item).min(1).max(max);

/** An object of some `type`. Slack refuses a key that it does not know. */
export const typed = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.strictObject({ type: z.literal(type), ...shape });

export const blockOf = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  typed(type, { block_id: id, ...shape });

export const plainText = (max: number) =>
  typed("plain_text", { text: chars(max), emoji: z.boolean().optional() });

const mrkdwn = (max: number) => typed("mrkdwn", { text: chars(max), verbatim: z.boolean().optional() });

export const anyText = (max: number) => z.discriminatedUnion("type", [plainText(max), mrkdwn(max)]);

export const link = z.url().max(3000);

export const allDifferent = (values: unknown[]): boolean => {
  const given = values.filter((value) => value !== undefined);
  return new Set(given).size === given.length;
};

export type TextObject = z.infer<ReturnType<typeof anyText>>;
