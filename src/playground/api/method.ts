import { z } from "zod";
import { parseOrRefuse } from "../block-kit/check.ts";
import { SlackError } from "../slack-error.ts";
import { canSee, type Channel, type Person } from "../workspace/directory.ts";
import { BOT } from "../workspace/identity.ts";
import type { Workspace } from "../workspace/workspace.ts";

export type Args = Record<string, unknown>;

export interface Limit {
  perMinute: number;
  /** The burst size. The default is the number of calls allowed per minute. */
  burst?: number;
  perChannel?: boolean;
}

interface MethodOptions {
  token?: "appToken";
  scope?: string;
  limit?: Limit;
}

export interface Method extends MethodOptions {
  run(workspace: Workspace, args: Args): object;
}

export const TIER_2: Limit = { perMinute: 20 };
export const TIER_3: Limit = { perMinute: 50 };
export const TIER_4: Limit = { perMinute: 100 };

/** Defines a Web API method. Slack ignores arguments that it does not know. */
export function method<Shape extends z.ZodRawShape>(
  options: MethodOptions,
  shape: Shape,
  run: (workspace: Workspace, args: z.output<z.ZodObject<Shape>>) => object,
): Method {
  const schema = z.object(shape);
  return {
    ...options,
    run: (workspace, args) => run(workspace, parseOrRefuse(schema, args, "invalid_arguments")),
  };
}

export const flag = z.union([z.boolean(), z.stringbool()]).optional();

export const messageRef = { channel: z.string(), ts: z.string() };

export function knownPerson({ directory }: Workspace, id: string): Person {
  const person = directory.people.get(id);
  if (!person) throw new SlackError("user_not_found");
  return person;
}

export function visibleChannel({ directory }: Workspace, id: string): Channel {
  const channel = directory.channels.get(id);
  if (!channel || !canSee(BOT.userId, channel)) throw new SlackError("channel_not_found");
  return channel;
}

export function joinedChannel(workspace: Workspace, id: string): Channel {
  const channel = visibleChannel(workspace, id);
  if (!channel.members.has(BOT.userId)) throw new SlackError("not_in_channel");
  return channel;
}

export function writableChannel(workspace: Workspace, id: string): Channel {
  const channel = joinedChannel(workspace, id);
  if (channel.archived) throw new SlackError("is_archived");
  return channel;
}
