import type { Delivery } from "../../../core/outlet.ts";
import type { Place } from "../../../core/request.ts";
import { refusalOf } from "../api.ts";
import type { Door } from "../door.ts";
import { messagesIn } from "../history.ts";
import { isPermanent } from "../refusals.ts";
import { PROGRESS_BLOCK, type ProgressHandle } from "./progress-message.ts";

/** Deletes a progress message whose run answered in another message, or gave no answer. */
export async function erase(
  { api, logger }: Door,
  { channel }: Place,
  { ts, streaming }: ProgressHandle,
  signal: AbortSignal,
): Promise<void> {
  for (const method of streaming ? ["chat.stopStream", "chat.delete"] : ["chat.delete"]) {
    await api.call(method, { channel, ts }, signal).catch((error: unknown) => {
      const cause = refusalOf(error);
      // Even if the stream cannot be stopped, deleting its message may still work.
      if (cause === "message_not_found" || (cause && method === "chat.stopStream")) return;
      if (!isPermanent(error)) throw error;
      logger.warn({ channel, cause }, "gave up on removing a progress message");
    });
  }
}

/** Finds progress messages by the worker that their Stop button names, and removes them. */
export async function eraseOrphans(
  door: Door,
  { place, worker, whose }: Extract<Delivery, { kind: "tidy" }>,
  signal: AbortSignal,
): Promise<void> {
  if (!place.thread) return;
  for (const { ts, bot_id, blocks = [] } of await messagesIn(door, place, signal)) {
    const orphan = blocks.some(
      ({ block_id: id }) =>
        id?.startsWith(PROGRESS_BLOCK) && (id === PROGRESS_BLOCK + worker) === (whose === "own"),
    );
    if (orphan && bot_id === door.workspace.self.botId)
      await erase(door, place, { ts, streaming: true }, signal);
  }
}
