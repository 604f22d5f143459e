import type { WebSocket } from "ws";
import { canSee } from "../workspace/directory.ts";
import { BOT } from "../workspace/identity.ts";
import type { Message } from "../workspace/message.ts";
import type { Change, Workspace } from "../workspace/workspace.ts";
import type { PageOptions } from "./options.ts";

const THREADS_SHOWN = 200;

/** Only a stream's recipient sees it grow. */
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
): object {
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
    controls: controls.map(({ label, channel }) => ({ label, channel })),
    ...viewsOf(workspace, user),
  };
}

/** Sends a page all that one person can see, and then each change to it. */
export function feed(socket: WebSocket, workspace: Workspace, user: string, options: PageOptions): void {
  const send = (kind: string, data: object): void => socket.send(JSON.stringify({ kind, data }));

  function forward({ kind, message, user: viewer }: Change): void {
    if (kind === "directory") send("snapshot", snapshot(workspace, user, options));
    if (kind === "connection") send("patch", { connected: workspace.app.connected });
    if (viewer === user) send("patch", viewsOf(workspace, user));
    if (!message || (message.visibleTo ?? user) !== user) return;
    const channel = workspace.directory.channels.get(message.channel);
    if (channel && canSee(user, channel)) send(kind, asSeenBy(user, message));
  }

  forward({ kind: "directory" });
  workspace.changes.on("change", forward);
  socket.on("close", () => workspace.changes.off("change", forward));
}
