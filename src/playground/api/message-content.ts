import { z } from "zod";
import type { Content } from "../block-kit/blocks.ts";
import { checkAttachments, checkBlocks, parseOrRefuse } from "../block-kit/check.ts";
import { SlackError } from "../slack-error.ts";
import type { Message } from "../workspace/message.ts";
import type { Draft } from "../workspace/timeline.ts";
import { flag } from "./method.ts";

export const contentArgs = {
  text: z.string().optional(),
  markdown_text: z.string().optional(),
  blocks: z.unknown().optional(),
  attachments: z.unknown().optional(),
  metadata: z.unknown().optional(),
};

export const postArgs = {
  ...contentArgs,
  thread_ts: z.string().optional(),
  reply_broadcast: flag,
  link_names: flag,
  parse: z.string().optional(),
  unfurl_links: flag,
  unfurl_media: flag,
};

const metadataSchema = z.object({
  event_type: z.string().min(1),
  event_payload: z.record(z.string(), z.unknown()),
});

export const checkMetadata = (metadata: unknown): Pick<Message, "metadata"> =>
  metadata === undefined
    ? {}
    : { metadata: parseOrRefuse(metadataSchema, metadata, "invalid_metadata_format", "/metadata") };

/** The content that the arguments give, with no key for what they leave out. */
export function checkContent(
  args: z.output<z.ZodObject<typeof contentArgs>>,
): Content & Pick<Message, "metadata"> {
  let { text, blocks } = args;
  if (args.markdown_text !== undefined) {
    if (text !== undefined || blocks !== undefined) throw new SlackError("markdown_text_conflict");
    if (args.markdown_text.length > 12_000) throw new SlackError("msg_too_long");
    text = args.markdown_text;
    blocks = text ? [{ type: "markdown", text }] : undefined;
  }
  const content = {
    ...(text !== undefined && { text }),
    ...(blocks !== undefined && { blocks: checkBlocks(blocks) }),
    ...(args.attachments !== undefined && { attachments: checkAttachments(args.attachments) }),
  };
  if (!content.text && !content.blocks?.length && !content.attachments?.length)
    throw new SlackError("no_text");
  return { ...content, ...checkMetadata(args.metadata) };
}

export function checkPost(channel: string, args: z.output<z.ZodObject<typeof postArgs>>): Draft {
  return {
    ...checkContent(args),
    ...(args.reply_broadcast && args.thread_ts && { subtype: "thread_broadcast" }),
    channel,
    thread_ts: args.thread_ts,
    linkNames: args.link_names === true || args.parse === "full",
    mayUnfurl: args.unfurl_links !== false || args.unfurl_media !== false,
  };
}
