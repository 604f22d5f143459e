import { randomUUID } from "node:crypto";
import type { Attachment, Block } from "../block-kit/blocks.ts";
import { blocksForText } from "../block-kit/wire-text.ts";
import type { Upload } from "../workspace/files.ts";
import { TEAM } from "../workspace/identity.ts";
import type { Message } from "../workspace/message.ts";
import type { Workspace } from "../workspace/workspace.ts";

export interface UserPost {
  user: string;
  channel: string;
  text: string;
  threadTs?: string;
  files?: Upload[];
  /** Of a mention's two events, the only one that lists the files. */
  filesOnlyOn?: Message["filesOnlyOn"];
  /** A pasted table, with `null` for a blank cell. Slack sends it in an attachment, or among the message's blocks. */
  table?: { rows: (string | null)[][]; in: "attachments" | "blocks" };
  /** A message to forward. */
  forward?: { channel: string; ts: string };
  /** The app through which the person posts. */
  via?: { botId: string; appId: string };
  /** How often each event is delivered. */
  deliveries?: number;
}

/** Slack sends blank cells that it would refuse from an app. */
const tableBlock = (rows: (string | null)[][]): Block =>
  ({
    type: "table",
    rows: rows.map((row) => row.map((text) => (text === null ? null : { type: "raw_text", text }))),
  }) as Block;

function forwarded({ directory }: Workspace, message: Message): Attachment {
  const { channel, ts, user, username, text, blocks, files, attachments } = message;
  return {
    is_share: true,
    is_msg_unfurl: true,
    author_id: user,
    author_name: directory.people.get(user ?? "")?.real_name ?? username,
    channel_id: channel,
    ts,
    text,
    files,
    attachments,
    message_blocks: blocks && [{ team: TEAM.id, channel, ts, message: { blocks } }],
  };
}

export function say(workspace: Workspace, post: UserPost): Message {
  const { user, channel, text, threadTs, files = [], table, forward, via } = post;
  workspace.directory.channelFor(user, channel);
  if (threadTs) workspace.timeline.find(channel, threadTs);
  const team = workspace.directory.person(user).team_id;
  const tableIn = (place: string): Block[] => (table?.in === place ? [tableBlock(table.rows)] : []);
  const blocks = [...(blocksForText(text) ?? []), ...tableIn("blocks")];
  const attachments = [
    ...tableIn("attachments").map((block) => ({ blocks: [block] })),
    ...(forward ? [forwarded(workspace, workspace.timeline.find(forward.channel, forward.ts))] : []),
  ];
  const draft = {
    user,
    channel,
    text,
    team,
    thread_ts: threadTs,
    blocks: blocks.length > 0 ? blocks : undefined,
    ...(attachments.length > 0 && { attachments }),
    ...(via && { bot_id: via.botId, app_id: via.appId }),
    client_msg_id: randomUUID(),
    ...(team !== TEAM.id && { user_team: team }),
    ...(files.length > 0 && {
      subtype: "file_share",
      filesOnlyOn: post.filesOnlyOn,
      files: files.map((file) => workspace.files.add(user, file)),
    }),
  };
  return workspace.timeline.post(draft, post.deliveries);
}
