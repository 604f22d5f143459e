import { z } from "zod";

/** The parts of a Slack message that the bot reads. Its content can have any shape, so only `read-message.ts` opens it. */
export interface SlackMessage {
  ts: string;
  thread_ts?: string;
  reply_users?: string[];
  edited?: { ts: string };
  subtype?: string;
  user?: string;
  bot_id?: string;
  app_id?: string;
  username?: string;
  bot_profile?: { name?: string };
  text?: string;
  blocks?: { block_id?: string }[];
  attachments?: ({ color?: string } | null)[];
  files?: { id?: string; name?: string; title?: string }[];
  metadata?: { event_type?: string; event_payload?: { id?: string; by?: string } };
}

/* A part that is not as expected counts as absent, so that it never costs the rest of its message. */
const optional = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> => schema.optional().catch(undefined);
const text = optional(z.union([z.string(), z.number().transform(String)]));
const listOf = <T>(item: z.ZodType<T>): z.ZodType<T[]> =>
  z
    .array(optional(item))
    .transform((items) => items.filter((each) => each !== undefined))
    // Most lists are absent, and a default costs far less than a caught error.
    .default([])
    .catch([]);

const Leaf = z.object({
  ...{ type: text, value: text, url: text, name: text, alt_text: text, fallback: text },
  ...{ user_id: text, channel_id: text, usergroup_id: text, range: text },
});

/** A block, or anything inside one. */
export interface Node extends z.infer<typeof Leaf> {
  text?: string | Node;
  elements: Node[];
  fields: Node[];
  /** A blank cell keeps its place. */
  rows: (Node | undefined)[][];
}

const Node: z.ZodType<Node> = z.lazy(() =>
  Leaf.extend({
    text: optional(z.union([z.string(), Node])),
    elements: listOf(Node),
    fields: listOf(Node),
    rows: listOf(z.array(optional(Node))),
  }),
);

const addresses = listOf(z.object({ name: text, address: text }));

export const SlackFile = z.object({
  ...{ id: text, name: text, title: text, mimetype: text, mode: text, file_access: text },
  ...{ url_private: text, url_private_download: text, size: optional(z.number()) },
  // An email has these.
  ...{ subject: text, plain_text: text, from: addresses, to: addresses, cc: addresses },
  attachments: listOf(z.object({ filename: text, mimetype: text, url: text, size: optional(z.number()) })),
});
export type SlackFile = z.infer<typeof SlackFile>;

/** A forwarded message, a link's preview, a pasted table, or an app's older kind of layout. */
const Attachment = z.object({
  ...{ pretext: text, author_name: text, title: text, title_link: text, text, footer: text, fallback: text },
  fields: listOf(z.object({ title: text, value: text })),
  blocks: listOf(Node),
  message_blocks: listOf(z.object({ message: z.object({ blocks: listOf(Node) }) })),
  files: listOf(SlackFile),
});
export type Attachment = z.infer<typeof Attachment>;

export const MessageContent = z.object({
  text,
  blocks: listOf(Node),
  // A forwarded message brings its own.
  attachments: listOf(Attachment.extend({ attachments: listOf(Attachment) })).transform((list) =>
    list.flatMap((each): Attachment[] => [each, ...each.attachments]),
  ),
  files: listOf(SlackFile),
});
