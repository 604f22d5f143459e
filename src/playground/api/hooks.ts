import { z } from "zod";
import { checkBlocks, parseOrRefuse } from "../block-kit/check.ts";
import { SlackError } from "../slack-error.ts";
import { BY_BOT } from "../workspace/identity.ts";
import type { Message } from "../workspace/message.ts";
import type { ResponseTarget, Workspace } from "../workspace/workspace.ts";
import { checkContent, checkPost, postArgs } from "./message-content.ts";
import { flag } from "./method.ts";

const responseSchema = z.object({
  ...postArgs,
  response_type: z.enum(["ephemeral", "in_channel"]).optional(),
  replace_original: flag,
  delete_original: flag,
});

/** Applies what an app sent to a `response_url`, or with its ack of a command. */
export function respond(
  { timeline }: Workspace,
  { user, channel, source }: ResponseTarget,
  body: unknown,
): void {
  const args = parseOrRefuse(responseSchema, body, "invalid_payload");
  // Slack's response URLs are reported to reject `markdown_text` and Markdown blocks.
  if (args.markdown_text !== undefined) throw new SlackError("invalid_payload");
  if (args.blocks && checkBlocks(args.blocks).some(({ type }) => type === "markdown"))
    throw new SlackError("invalid_blocks");
  // A response to a click replaces the clicked message unless it says otherwise.
  if (source && (args.delete_original || args.replace_original !== false)) {
    const content = args.delete_original
      ? undefined
      : { text: "", blocks: undefined, attachments: undefined, ...checkContent(args) };
    if (source.visibleTo) timeline.replaceEphemeral(user, source.ts, content);
    else if (content) timeline.update(timeline.find(channel, source.ts), content);
    else timeline.remove(timeline.find(channel, source.ts));
    return;
  }
  const draft = { ...checkPost(channel, args), ...BY_BOT };
  if (args.response_type === "in_channel") timeline.post(draft);
  else timeline.postEphemeral(user, draft);
}

export interface OtherApp {
  botId: string;
  appId?: string;
  name?: string;
}

const appPostSchema = z.object({ ...postArgs, username: z.string().optional() });

/** Posts as another app. One without an app id is an old-style integration, with `bot_message`. */
export function postAsApp(workspace: Workspace, app: OtherApp, channel: string, body: unknown): Message {
  if (!workspace.directory.channels.has(channel)) throw new SlackError("channel_not_found");
  const args = parseOrRefuse(appPostSchema, body, "invalid_payload");
  return workspace.timeline.post({
    ...checkPost(channel, args),
    ...(app.appId ? { app_id: app.appId } : { subtype: "bot_message" }),
    bot_id: app.botId,
    username: app.name ?? (args.username || "Incoming webhook"),
  });
}
