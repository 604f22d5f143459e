import type { Block, Content } from "../block-kit/blocks.ts";
import type { SlackFile } from "./files.ts";

/** A message as Slack sends it to apps. */
export interface WireMessage extends Content {
  type: "message";
  ts: string;
  text: string;
  subtype?: string;
  user?: string;
  bot_id?: string;
  app_id?: string;
  username?: string;
  team?: string;
  user_team?: string;
  client_msg_id?: string;
  thread_ts?: string;
  parent_user_id?: string;
  reply_count?: number;
  reply_users?: string[];
  latest_reply?: string;
  edited?: { user?: string; ts: string };
  files?: SlackFile[];
  metadata?: { event_type: string; event_payload: Record<string, unknown> };
  reactions?: { name: string; users: string[]; count: number }[];
}

/** A message with the playground's own fields, which apps never receive. */
export interface Message extends WireMessage {
  channel: string;
  /** User ids, group ids, `here`, `channel` or `everyone`, from every version of the message. */
  pings: string[];
  /** The pings of the first version alone: Slack sends no notification for an edit. */
  notified: string[];
  /** Whether Slack would fetch a link in it. */
  unfurls: boolean;
  mayUnfurl: boolean;
  /** Of a mention's two events, the only one that lists its files. */
  filesOnlyOn?: "message" | "app_mention";
  /** Set on an ephemeral message. */
  visibleTo?: string;
  /** Set while the message is an open stream. Until it ends, all but the recipient see `opening`. */
  stream?: { startedAt: number; chunked?: boolean; recipient?: string; opening: Block[] };
}

export function toWire(message: Message, withMetadata = true): WireMessage {
  const {
    channel: _channel,
    pings: _pings,
    notified: _notified,
    unfurls: _unfurls,
    mayUnfurl: _mayUnfurl,
    visibleTo: _visibleTo,
    stream: _stream,
    filesOnlyOn: _filesOnlyOn,
    metadata,
    ...wire
  } = message;
  return withMetadata && metadata ? { ...wire, metadata } : wire;
}

export const isReply = ({ ts, thread_ts }: WireMessage): boolean =>
  thread_ts !== undefined && thread_ts !== ts;
