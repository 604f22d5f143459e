import { z } from "zod";
import { SlackError } from "../slack-error.ts";
import { canSee, type Channel, scopeFor } from "../workspace/directory.ts";
import { BOT } from "../workspace/identity.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { flag, knownPerson, method, TIER_2, TIER_3, TIER_4, visibleChannel } from "./method.ts";
import { pageOf, paging } from "./paging.ts";

const TYPES = { public_channel: "channel", private_channel: "group", im: "im", mpim: "mpim" } as const;

const listArgs = {
  types: z
    .string()
    .default("public_channel")
    .transform((types) => types.split(",").map((type) => type.trim()))
    .pipe(z.array(z.enum(["public_channel", "private_channel", "im", "mpim"]))),
  exclude_archived: flag,
  ...paging,
};

function describe({ id, name, type, members, archived = false, shared = false }: Channel): object {
  const common = { id, is_im: type === "im", is_archived: archived, is_ext_shared: shared };
  if (type === "im") return { ...common, user: [...members].find((member) => member !== BOT.userId) };
  return {
    ...common,
    name,
    is_channel: true,
    is_private: type !== "channel",
    is_mpim: type === "mpim",
    is_member: members.has(BOT.userId),
    num_members: members.size,
  };
}

function readableChannel(workspace: Workspace, id: string): Channel {
  const channel = visibleChannel(workspace, id);
  workspace.requireScope(scopeFor(channel.type, "read"));
  return channel;
}

function list(workspace: Workspace, args: z.output<z.ZodObject<typeof listArgs>>, member?: string): object {
  const types = args.types.map((type) => TYPES[type]);
  for (const type of types) workspace.requireScope(scopeFor(type, "read"));
  const channels = [...workspace.directory.channels.values()]
    .filter((channel) => types.includes(channel.type) && canSee(BOT.userId, channel))
    .filter(
      ({ members, archived }) => (!member || members.has(member)) && !(args.exclude_archived && archived),
    );
  return pageOf("channels", channels.map(describe), args);
}

export const conversationMethods = {
  "conversations.info": method({ limit: TIER_3 }, { channel: z.string() }, (workspace, args) => ({
    channel: describe(readableChannel(workspace, args.channel)),
  })),

  "conversations.members": method({ limit: TIER_4 }, { channel: z.string(), ...paging }, (workspace, args) =>
    pageOf("members", [...readableChannel(workspace, args.channel).members], args),
  ),

  "conversations.list": method({ limit: TIER_2 }, listArgs, list),

  "users.conversations": method(
    { limit: TIER_3 },
    { ...listArgs, user: z.string().default(BOT.userId) },
    (workspace, args) => list(workspace, args, args.user),
  ),

  "conversations.open": method(
    { scope: "im:write", limit: TIER_3 },
    { users: z.string() },
    (workspace, { users }) => {
      if (users.includes(",")) workspace.requireScope("mpim:write");
      const person = knownPerson(workspace, users);
      if (person.deleted) throw new SlackError("user_disabled");
      if (person.is_bot) throw new SlackError("cannot_dm_bot");
      return { channel: { id: workspace.directory.dm(person.id) } };
    },
  ),
};
