import { scopeFor } from "../workspace/directory.ts";
import { BOT, newId, TEAM, VERIFICATION_TOKEN } from "../workspace/identity.ts";
import { type Message, toWire, type WireMessage } from "../workspace/message.ts";
import type { Workspace } from "../workspace/workspace.ts";

type SlackEvent = Record<string, unknown>;

/** In Slack Connect, an event only names its files, and the app must ask `files.info` for the rest. */
function withFileStubs(event: SlackEvent): SlackEvent {
  const { files } = event as Partial<Message>;
  if (!files) return event;
  const stub = { mode: "file_access", file_access: "check_file_info" };
  return { ...event, files: files.map(({ id }) => ({ id, ...stub })) };
}

function wireFor(type: "message" | "app_mention", message: Message): WireMessage {
  const { files: _files, ...withoutFiles } = message;
  return toWire((message.filesOnlyOn ?? type) === type ? message : withoutFiles);
}

export function emitEvent(workspace: Workspace, event: SlackEvent, deliveries = 1): void {
  const channel = workspace.directory.channels.get(event.channel as string);
  const shared = channel?.shared === true || (event.user_team ?? TEAM.id) !== TEAM.id;
  const payload = {
    token: VERIFICATION_TOKEN,
    team_id: TEAM.id,
    context_team_id: TEAM.id,
    context_enterprise_id: null,
    api_app_id: BOT.appId,
    event: shared ? withFileStubs(event) : event,
    type: "event_callback",
    event_id: newId("Ev"),
    event_time: workspace.clock.seconds(),
    authorizations: [
      {
        enterprise_id: null,
        team_id: TEAM.id,
        user_id: BOT.userId,
        is_bot: true,
        is_enterprise_install: false,
      },
    ],
    is_ext_shared_channel: shared,
    event_context: newId("EC"),
  };
  workspace.app.emit(payload, deliveries);
}

function emitMessageEvent(
  workspace: Workspace,
  channelId: string,
  event: SlackEvent,
  deliveries?: number,
): void {
  const channel = workspace.directory.channels.get(channelId);
  if (!channel?.members.has(BOT.userId) || !workspace.scopes.includes(scopeFor(channel.type, "history")))
    return;
  const place = { channel: channel.id, event_ts: event.ts, channel_type: channel.type };
  emitEvent(workspace, { type: "message", ...event, ...place }, deliveries);
}

function emitMention(workspace: Workspace, message: Message, deliveries?: number): void {
  const channel = workspace.directory.channels.get(message.channel);
  if (!channel?.members.has(BOT.userId) || channel.type === "im" || message.user === BOT.userId) return;
  if (!message.text.includes(`<@${BOT.userId}`) || !message.pings.includes(BOT.userId)) return;
  if (!workspace.scopes.includes("app_mentions:read")) return;
  const { subtype, ...wire } = wireFor("app_mention", message);
  const kind = { type: "app_mention", ...(subtype !== "file_share" && { subtype }) };
  emitEvent(workspace, { ...wire, ...kind, channel: channel.id, event_ts: message.ts }, deliveries);
}

export function emitPost(workspace: Workspace, message: Message, deliveries: number): void {
  emitMention(workspace, message, deliveries);
  emitMessageEvent(workspace, message.channel, { ...wireFor("message", message) }, deliveries);
}

function emitHidden(workspace: Workspace, previous: Message, event: SlackEvent): void {
  const common = { previous_message: toWire(previous), hidden: true, ts: workspace.clock.nextTs() };
  emitMessageEvent(workspace, previous.channel, { ...event, ...common });
}

export function emitEdit(workspace: Workspace, message: Message, previous: Message): void {
  const wire = { ...toWire(message), source_team: message.team, user_team: message.team };
  emitHidden(workspace, previous, { subtype: "message_changed", message: wire });
  if (message.edited && message.edited !== previous.edited) emitMention(workspace, message);
}

export function emitDeletion(workspace: Workspace, message: Message): void {
  emitHidden(workspace, message, { subtype: "message_deleted", deleted_ts: message.ts });
}
