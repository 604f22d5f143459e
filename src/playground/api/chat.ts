import { z } from "zod";
import { SlackError } from "../slack-error.ts";
import { BOT, BY_BOT } from "../workspace/identity.ts";
import { isReply, type Message, toWire } from "../workspace/message.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { checkContent, checkPost, contentArgs, postArgs } from "./message-content.ts";
import { messageRef, method, TIER_3, TIER_4, visibleChannel, writableChannel } from "./method.ts";
import { isStreaming } from "./streams.ts";

const scope = "chat:write";
const TEXT_LIMIT = 4000;

/** Posts also take a channel's name, or a person's id for their DM. */
function destination(workspace: Workspace, target: string): string {
  const { directory } = workspace;
  if (directory.people.has(target)) return writableChannel(workspace, directory.dm(target)).id;
  const named = directory.channels.has(target) ? undefined : directory.channelNamed(target);
  return writableChannel(workspace, named?.id ?? target).id;
}

function ownMessage(workspace: Workspace, ref: { channel: string; ts: string }, otherwise: string): Message {
  const message = workspace.timeline.find(writableChannel(workspace, ref.channel).id, ref.ts);
  if (message.bot_id !== BOT.botId) throw new SlackError(otherwise);
  return message;
}

export const chatMethods = {
  "chat.postMessage": method(
    { scope, limit: { perMinute: 60, burst: 10, perChannel: true } },
    { channel: z.string(), ...postArgs },
    (workspace, args) => {
      const draft = { ...checkPost(destination(workspace, args.channel), args), ...BY_BOT };
      let text = (draft.text ?? "").slice(0, 40_000);
      // Slack splits long plain text into several messages, without a warning.
      for (; !draft.blocks?.length && text.length > TEXT_LIMIT; text = text.slice(TEXT_LIMIT))
        workspace.timeline.post({ ...draft, text: text.slice(0, TEXT_LIMIT), attachments: undefined });
      const message = workspace.timeline.post({ ...draft, text });
      return { channel: message.channel, ts: message.ts, message: toWire(message) };
    },
  ),

  "chat.update": method({ scope, limit: TIER_3 }, { ...messageRef, ...contentArgs }, (workspace, args) => {
    const previous = ownMessage(workspace, args, "cant_update_message");
    if (isStreaming(workspace, previous)) throw new SlackError("streaming_state_conflict");
    if ((args.text ?? "").length > TEXT_LIMIT) throw new SlackError("msg_too_long");
    const message = workspace.timeline.update(previous, {
      // New text without blocks removes the old blocks.
      ...(args.text !== undefined && { blocks: undefined }),
      ...checkContent(args),
      stream: undefined,
      edited: { user: BOT.userId, ts: workspace.clock.nextTs() },
    });
    return { channel: message.channel, ts: message.ts, text: message.text, message: toWire(message) };
  }),

  "chat.delete": method({ scope, limit: TIER_3 }, messageRef, (workspace, args) => {
    workspace.timeline.remove(ownMessage(workspace, args, "cant_delete_message"));
    return args;
  }),

  "chat.postEphemeral": method(
    { scope, limit: TIER_4 },
    { channel: z.string(), user: z.string(), ...postArgs },
    (workspace, args) => {
      const channel = visibleChannel(workspace, destination(workspace, args.channel));
      if (!workspace.directory.people.has(args.user)) throw new SlackError("user_not_found");
      if (!channel.members.has(args.user)) throw new SlackError("user_not_in_channel");
      const draft = { ...checkPost(channel.id, args), ...BY_BOT };
      return { message_ts: workspace.timeline.postEphemeral(args.user, draft).ts };
    },
  ),

  "chat.getPermalink": method({}, { channel: z.string(), message_ts: z.string() }, (workspace, args) => {
    const channel = visibleChannel(workspace, args.channel).id;
    const message = workspace.timeline.find(channel, args.message_ts);
    const thread = isReply(message) ? `?thread_ts=${message.thread_ts}&cid=${channel}` : "";
    return {
      channel,
      permalink: `${workspace.url}/archives/${channel}/p${message.ts.replace(".", "")}${thread}`,
    };
  }),
};
