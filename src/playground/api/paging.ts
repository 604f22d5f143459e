import { z } from "zod";
import { SlackError } from "../slack-error.ts";

export const paging = { cursor: z.string().optional(), limit: z.coerce.number().int().min(0).optional() };

type Paging = z.output<z.ZodObject<typeof paging>>;

export const pageSize = ({ limit }: Paging): number => Math.min(limit || 100, 1000);

export const nextCursor = (position?: string | number) => ({
  response_metadata: {
    next_cursor: position === undefined ? "" : Buffer.from(`next:${position}`).toString("base64"),
  },
});

export function readCursor({ cursor }: Paging): number | undefined {
  if (!cursor) return undefined;
  const position = /^next:(\d+(?:\.\d+)?)$/.exec(Buffer.from(cursor, "base64").toString())?.[1];
  if (!position) throw new SlackError("invalid_cursor");
  return Number(position);
}

export function pageOf(key: string, items: unknown[], args: Paging): object {
  const start = readCursor(args) ?? 0;
  const end = start + pageSize(args);
  return { [key]: items.slice(start, end), ...nextCursor(end < items.length ? end : undefined) };
}
