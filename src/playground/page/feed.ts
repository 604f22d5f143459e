import type { WebSocket } from "ws";
import { canSee } from "../workspace/directory.ts";
import { BOT } from "../workspace/identity.ts";
import type { Message } from "../workspace/message.ts";
import type { Change, Workspace } from "../workspace/workspace.ts";
import type { PageOptions } from "./options.ts";

const THREADS_SHOWN = 200;

/** While a message is streamed, only its recipient sees the updates. */
function asSeenBy(user: string, message: Message): Message {
  const { stream } = message;
  return stream?.recipient && stream.recipient !== user ? { ...message, blocks: stream.opening } : message;
}

const viewsOf = ({ views }: Workspace, user: string) => ({
  home: views.home(user) ?? null,
  modal: views.stack(user).at(-1) ?? null,
});

function snapshot(
  workspace: Workspace,
  user: string,
  { notice, suggestions = [], controls = [] }: PageOptions,
) {
  const { directory, messages, timeline, app } = workspace;
  const channels = [...directory.channels.values()].filter((channel) => canSee(user, channel));
  const recent = channels.flatMap(({ id }) =>
    messages
      .timestamps(id)
      .slice(-THREADS_SHOWN)
      .flatMap((ts) => messages.thread(id, ts)),
  );
  return {
    user,
    bot: BOT,
    dm: directory.dm(user),
    people: [...directory.people.values()],
    groups: [...directory.groups.values()],
    channels: channels.map(({ members, ...channel }) => ({ ...channel, hasBot: members.has(BOT.userId) })),
    messages: [...recent.map((message) => asSeenBy(user, message)), ...timeline.ephemerals(user)],
    connected: app.connected,
    notice: notice ?? "",
    suggestions,
    controls: controls.map(({ label, channel, note }) => ({ label, channel, note })),
    ...viewsOf(workspace, user),
  };
}

export type Snapshot = ReturnType<typeof snapshot>;

/** What the server sends to the page over the WebSocket. */
export type Frame =
  | { kind: "snapshot"; data: Snapshot }
  | { kind: "patch"; data: Partial<Pick<Snapshot, "connected" | "home" | "modal">> }
  | { kind: "posted" | "updated" | "deleted"; data: Message };

/** Sends the page a snapshot of what one person can see, and then each change to it. */
export function feed(socket: WebSocket, workspace: Workspace, user: string, options: PageOptions): void {
  const send = (frame: Frame): void => socket.send(JSON.stringify(frame));

  function forward({ kind, message, user: viewer }: Change): void {
    if (kind === "directory") send({ kind: "snapshot", data: snapshot(workspace, user, options) });
    if (kind === "connection") send({ kind: "patch", data: { connected: workspace.app.connected } });
    if (viewer === user) send({ kind: "patch", data: viewsOf(workspace, user) });
    if (!message || (message.visibleTo ?? user) !== user) return;
    const channel = workspace.directory.channels.get(message.channel);
    if (channel && canSee(user, channel)) send({ kind, data: asSeenBy(user, message) });
  }

  forward({ kind: "directory" });
  workspace.changes.on("change", forward);
  socket.on("close", () => workspace.changes.off("change", forward));
}
