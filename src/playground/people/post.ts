import { randomUUID } from "node:crypto";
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
  /** Also sends a reply to the channel. */
  broadcast?: boolean;
  files?: Upload[];
  /** How often each event is delivered. */
  deliveries?: number;
}

export function say(workspace: Workspace, post: UserPost): Message {
  const { user, channel, text, threadTs, files = [] } = post;
  workspace.directory.channelFor(user, channel);
  if (threadTs) workspace.timeline.find(channel, threadTs);
  const team = workspace.directory.person(user).team_id;
  const draft = {
    user,
    channel,
    text,
    team,
    thread_ts: threadTs,
    blocks: blocksForText(text),
    client_msg_id: randomUUID(),
    ...(team !== TEAM.id && { user_team: team }),
    ...(files.length > 0 && {
      subtype: "file_share",
      files: files.map((file) => workspace.files.add(user, file)),
    }),
    ...(post.broadcast && threadTs && { subtype: "thread_broadcast" }),
  };
  return workspace.timeline.post(draft, post.deliveries);
}
