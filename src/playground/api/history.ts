import { z } from "zod";
import { SlackError } from "../slack-error.ts";
import { scopeFor } from "../workspace/directory.ts";
import { toWire } from "../workspace/message.ts";
import { indexFrom } from "../workspace/message-store.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { flag, joinedChannel, method, TIER_3 } from "./method.ts";
import { nextCursor, pageSize, paging, readCursor } from "./paging.ts";

const rangeArgs = {
  channel: z.string(),
  oldest: z.coerce.number().optional(),
  latest: z.coerce.number().optional(),
  inclusive: flag,
  include_all_metadata: flag,
  ...paging,
};

type Range = z.output<z.ZodObject<typeof rangeArgs>>;

function checkAccess(workspace: Workspace, { channel }: Range): void {
  workspace.requireScope(scopeFor(joinedChannel(workspace, channel).type, "history"));
}

function indexAfter(timestamps: readonly string[], ts: number): number {
  const index = indexFrom(timestamps, ts);
  return Number(timestamps[index]) === ts ? index + 1 : index;
}

const bounds = (timestamps: readonly string[], { oldest, latest, inclusive }: Range) => ({
  start: (inclusive ? indexFrom : indexAfter)(timestamps, oldest ?? 0),
  end: (inclusive ? indexAfter : indexFrom)(timestamps, latest || Infinity),
});

function page({ messages }: Workspace, args: Range, timestamps: string[], next?: string): object {
  return {
    messages: messages
      .resolve(args.channel, timestamps)
      .map((it) => toWire(it, args.include_all_metadata === true)),
    has_more: next !== undefined,
    ...nextCursor(next),
  };
}

export const historyMethods = {
  "conversations.history": method({ limit: TIER_3 }, rangeArgs, (workspace, args) => {
    checkAccess(workspace, args);
    const all = workspace.messages.timestamps(args.channel);
    const { start, end } = bounds(all, args);
    const to = Math.min(end, indexAfter(all, readCursor(args) ?? Infinity));
    const from = Math.max(start, to - pageSize(args));
    return page(workspace, args, all.slice(from, to).reverse(), from > start ? all[from - 1] : undefined);
  }),

  "conversations.replies": method({ limit: TIER_3 }, { ...rangeArgs, ts: z.string() }, (workspace, args) => {
    checkAccess(workspace, args);
    if (!workspace.messages.get(args.channel, args.ts)) throw new SlackError("thread_not_found");
    const all = workspace.messages.timestamps(args.channel, args.ts);
    const { start, end } = bounds(all, args);
    const from = Math.max(start, indexFrom(all, readCursor(args) ?? 0));
    const to = Math.min(end, from + pageSize(args));
    // The parent message is first on every page, even if it is outside the range.
    return page(workspace, args, [args.ts, ...all.slice(from, to)], to < end ? all[to] : undefined);
  }),
};
