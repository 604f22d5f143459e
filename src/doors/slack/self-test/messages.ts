import { z } from "zod";
import { section } from "../blocks.ts";
import type { Door } from "../door.ts";
import { messagesIn } from "../history.ts";
import type { Content } from "../text/markdown.ts";
import type { SlackMessage } from "../text/read-message.ts";

/** Starts each id that belongs to a self-test, and the words that a person types for one. */
export const SELF_TEST = "self-test";

/** Longer than a self-test lasts, with room for a clock that differs from Slack's. */
const LOOK_BACK_MS = 15 * 60_000;

export const Step = z.enum(["post", "mention", "click", "stream_click", "form", "command"]);
export type Step = z.infer<typeof Step>;

/** Says that something from Slack arrived. It travels through Slack, since `doctor` may not share the bot's Redis. */
const Receipt = z.object({
  step: Step,
  by: z.enum(["bot", "doctor"]),
  /** From its arrival until its ack. */
  ms: z.number(),
  error: z.string().optional(),
});
export type Receipt = z.infer<typeof Receipt>;

/** `start` heads the test's thread. Whoever gets the event of a `probe` answers it with a `receipt`. */
type Role = "start" | "probe" | "receipt";

/** Marked in a block's id and not in metadata, so that the other checks work where metadata is lost. */
export function markedMessage(code: string, role: Role, text: string, detail = ""): Content {
  return { text, blocks: [{ ...section(text), block_id: `${SELF_TEST}:${code}:${role}:${detail}` }] };
}

export function markOf(
  { workspace }: Door,
  { bot_id, blocks }: SlackMessage,
): { code: string; role: string; detail: string } | undefined {
  if (bot_id !== workspace.self.botId) return undefined;
  const [prefix, code = "", role = "", ...detail] = blocks?.[0]?.block_id?.split(":") ?? [];
  return prefix === SELF_TEST ? { code, role, detail: detail.join(":") } : undefined;
}

export function receiptIn(door: Door, message: SlackMessage): Receipt | undefined {
  const mark = markOf(door, message);
  return mark?.role === "receipt" ? Receipt.parse(JSON.parse(mark.detail)) : undefined;
}

/** The thread of a self-test, while it runs. */
export async function findThread(door: Door, channel: string, code: string): Promise<string | undefined> {
  const recent = await messagesIn(door, { channel }, AbortSignal.timeout(15_000), Date.now() - LOOK_BACK_MS);
  return recent.find((message) => {
    const mark = markOf(door, message);
    return mark?.code === code && mark.role === "start";
  })?.ts;
}
