import { z } from "zod";
import type { Block } from "../block-kit/blocks.ts";
import { checkBlocks } from "../block-kit/check.ts";
import { textOf } from "../block-kit/text-of.ts";
import { SlackError } from "../slack-error.ts";
import { BY_BOT } from "../workspace/identity.ts";
import { type Message, toWire } from "../workspace/message.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { checkMetadata } from "./message-content.ts";
import { messageRef, method, TIER_2, TIER_4, writableChannel } from "./method.ts";
import { applyChunk, type Chunk, chunkSchema } from "./stream-chunks.ts";

const scope = "chat:write";
const LIFETIME_MS = 5 * 60_000;
const MAX_BYTES = 11_000;

const streamArgs = { markdown_text: z.string().optional(), chunks: z.array(chunkSchema).optional() };

type Stream = NonNullable<Message["stream"]>;

export const isStreaming = ({ clock }: Workspace, { stream }: Message): boolean =>
  stream !== undefined && clock.now() - stream.startedAt < LIFETIME_MS;

function limitBlocks(blocks: Block[]): Block[] {
  if (blocks.length > 50) throw new SlackError("msg_blocks_too_many");
  return blocks;
}

function appendToStream(stream: Stream, before: Block[], args: { markdown_text?: string; chunks?: Chunk[] }) {
  const { markdown_text: text, chunks } = args;
  if (text !== undefined && chunks) throw new SlackError("cannot_provide_both_markdown_text_and_chunks");
  const chunked = text === undefined && !chunks ? stream.chunked : chunks !== undefined;
  if (chunked !== (stream.chunked ?? chunked)) throw new SlackError("streaming_mode_mismatch");

  const blocks = limitBlocks(
    (chunks ?? [{ type: "markdown_text", text: text ?? "" }]).reduce(applyChunk, before),
  );
  if (Buffer.byteLength(textOf({ blocks })) > MAX_BYTES) throw new SlackError("msg_too_long");
  const markdown = blocks.filter((block) => block.type === "markdown").map((block) => block.text);
  return { blocks, text: markdown.join("\n"), stream: { ...stream, chunked } };
}

function openStream(workspace: Workspace, ref: { channel: string; ts: string }): [Message, Stream] {
  const message = workspace.timeline.find(writableChannel(workspace, ref.channel).id, ref.ts);
  if (!message.stream || !isStreaming(workspace, message))
    throw new SlackError("message_not_in_streaming_state");
  return [message, message.stream];
}

export const streamMethods = {
  "chat.startStream": method(
    { scope, limit: TIER_2 },
    {
      ...streamArgs,
      channel: z.string(),
      thread_ts: z.string(),
      recipient_user_id: z.string().optional(),
      recipient_team_id: z.string().optional(),
    },
    (workspace, args) => {
      const { id: channel, type } = writableChannel(workspace, args.channel);
      if (type !== "im" && !args.recipient_user_id) throw new SlackError("missing_recipient_user_id");
      if (type !== "im" && !args.recipient_team_id) throw new SlackError("missing_recipient_team_id");
      if (!workspace.messages.get(channel, args.thread_ts)) throw new SlackError("invalid_thread_ts");
      const start = { startedAt: workspace.clock.now(), recipient: args.recipient_user_id, opening: [] };
      const content = appendToStream(start, [], args);
      const stream = { ...content.stream, opening: content.blocks };
      const draft = { ...BY_BOT, ...content, stream, channel, thread_ts: args.thread_ts, mayUnfurl: false };
      return { channel, ts: workspace.timeline.post(draft).ts };
    },
  ),

  "chat.appendStream": method(
    { scope, limit: TIER_4 },
    { ...messageRef, ...streamArgs },
    (workspace, args) => {
      const [message, stream] = openStream(workspace, args);
      if (!args.markdown_text && !args.chunks?.length) throw new SlackError("no_text");
      workspace.timeline.updateWithoutEvent(message, appendToStream(stream, message.blocks ?? [], args));
      return { channel: message.channel, ts: message.ts };
    },
  ),

  "chat.stopStream": method(
    { scope, limit: TIER_2 },
    { ...messageRef, ...streamArgs, blocks: z.unknown().optional(), metadata: z.unknown().optional() },
    (workspace, args) => {
      const [open, stream] = openStream(workspace, args);
      const { text, blocks } = appendToStream(stream, open.blocks ?? [], args);
      const message = workspace.timeline.update(open, {
        text,
        blocks: limitBlocks([...blocks, ...checkBlocks(args.blocks ?? [])]),
        stream: undefined,
        ...checkMetadata(args.metadata),
      });
      return { channel: message.channel, ts: message.ts, message: toWire(message) };
    },
  ),
};
