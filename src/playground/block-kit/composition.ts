import { z } from "zod";

export const chars = (max: number) => z.string().min(1).max(max);

export const id = chars(255).optional();

export const plainText = (max: number) =>
  z.strictObject({ type: z.literal("plain_text"), text: chars(max), emoji: z.boolean().optional() });

export const anyText = (max: number) =>
  z.discriminatedUnion("type", [
    plainText(max),
    z.strictObject({ type: z.literal("mrkdwn"), text: chars(max), verbatim: z.boolean().optional() }),
  ]);

export const link = z.url().max(3000);

export const style = z.enum(["primary", "danger"]).optional();

export const imageSource = {
  alt_text: chars(2000),
  image_url: link.optional(),
  slack_file: z.union([z.strictObject({ id: z.string() }), z.strictObject({ url: link })]).optional(),
};

export const hasOneSource = (image: { image_url?: string; slack_file?: object }): boolean =>
  (image.image_url === undefined) !== (image.slack_file === undefined);

export const ONE_SOURCE = "give either image_url or slack_file";

export const allDifferent = (values: unknown[]): boolean => {
  const given = values.filter((value) => value !== undefined);
  return new Set(given).size === given.length;
};

export type TextObject = z.infer<ReturnType<typeof anyText>>;
