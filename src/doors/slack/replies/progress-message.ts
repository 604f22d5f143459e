import type { AnyChunk, KnownBlock } from "@slack/types";
import type { WebAPICallResult } from "@slack/web-api";
import type { Progress, ProgressOwner } from "../../../core/outlet.ts";
import type { Place, Request } from "../../../core/request.ts";
import { clip } from "../../../core/words.ts";
import { refusalOf } from "../api.ts";
import { actions, button, context } from "../blocks.ts";
import type { Door } from "../door.ts";
import { breakMentions, MESSAGE_BYTES } from "../text/markdown.ts";
import { code } from "../text/wire.ts";

/** An answer that is ready by now is simply posted. */
const SHOW_AFTER_MS = 500;
const EVERY_MS = { stream: 800, edit: 3000 };

/** Slack closes a stream after about five minutes. */
const ROLL_OVER_MS = 4 * 60_000;
const MOST_TASKS = 15;

/** A progress message's `block_id` is this prefix and its worker's id, so that it can be found after a crash. */
export const PROGRESS_BLOCK = "live:";

export type ProgressHandle = { ts: string; streaming: boolean };

type Task = Extract<AnyChunk, { type: "task_update" }>;
type Posted = WebAPICallResult & { ts?: string };

/** A message that shows a run at work and has its Stop button: a stream, or where Slack allows none, a post that is edited. */
export class ProgressMessage implements Progress {
  readonly #door: Door;
  readonly #request: Request;
  readonly #owner: ProgressOwner;
  readonly #controls: KnownBlock;
  readonly #tasks = new Map<string, Task>();
  readonly #changed = new Set<string>();
  #draft = "";
  #sent = "";
  #bytes = 0;
  #showing: (ProgressHandle & { since: number }) | undefined;
  #timer: NodeJS.Timeout | undefined;
  #drawing: Promise<void> = Promise.resolve();
  #reacted = false;

  constructor(door: Door, request: Request, owner: ProgressOwner) {
    this.#door = door;
    this.#request = request;
    this.#owner = owner;
    this.#controls = {
      ...actions(button("stop", "Stop", owner.run)),
      block_id: PROGRESS_BLOCK + owner.worker,
    };
    this.#drawAfter(SHOW_AFTER_MS);
  }

  draft(text: string): void {
    this.#draft = text;
  }

  call(id: string, tool: string, state: "running" | "done" | "failed", note?: string): void {
    if (this.#tasks.size >= MOST_TASKS && !this.#tasks.has(id)) return;
    const status = ({ running: "in_progress", done: "complete", failed: "error" } as const)[state];
    const title = breakMentions(
      clip(this.#door.secrets.maskSecretsAndTokens(note ? `${tool}: ${note}` : tool), 100),
    );
    this.#tasks.set(id, { type: "task_update", id, title, status });
    this.#changed.add(id);
  }

  async end(): Promise<ProgressHandle | undefined> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    await this.#drawing;
    return this.#showing && { ts: this.#showing.ts, streaming: this.#showing.streaming };
  }

  #drawAfter(ms: number): void {
    this.#timer = setTimeout(() => {
      this.#drawing = this.#draw()
        .catch(() => {})
        .then(
          () => this.#timer && this.#drawAfter(this.#showing?.streaming ? EVERY_MS.stream : EVERY_MS.edit),
        );
    }, ms).unref();
  }

  async #draw(): Promise<void> {
    // A worker that wakes from a freeze would post after the next one has tidied the thread.
    if (!this.#owner.holdsLease()) return;
    const { api, engine } = this.#door;
    const { place, thread } = this.#request;
    if (this.#showing?.streaming && Date.now() - this.#showing.since > ROLL_OVER_MS) {
      await engine.send(`tidy:${thread}`, { kind: "erase", place, progress: this.#showing });
      this.#showing = undefined;
    }
    if (!this.#showing) return this.#open();

    const at = { channel: place.channel, ts: this.#showing.ts };
    if (!this.#showing.streaming) {
      if (this.#changed.size > 0) await api.callIfSpare("chat.update", { ...at, ...this.#status() });
    } else if (api.rateLimits.hasSpare("chat.appendStream")) {
      const chunks = this.#newChunks();
      if (chunks.length > 0) await api.once("chat.appendStream", { ...at, chunks });
    }
  }

  async #open(): Promise<void> {
    const { api } = this.#door;
    const { place, requester } = this.#request;
    const { channel, thread: thread_ts } = place;
    if (!thread_ts || requester.kind !== "person") return;
    const methods = ["chat.startStream", "chat.stopStream", "chat.update"];
    if (!methods.every((method) => api.rateLimits.hasSpare(method))) return this.#react();

    [this.#sent, this.#bytes] = ["", 0];
    for (const id of this.#tasks.keys()) this.#changed.add(id);
    const blocks = [context("Working on it…"), this.#controls];
    const chunks = [{ type: "blocks", blocks }, ...this.#newChunks()];
    const target = streamTarget(this.#door, place, requester.id);
    try {
      const { ts = "" } = await api.once<Posted>("chat.startStream", { ...target, chunks });
      this.#showing = { ts, streaming: true, since: Date.now() };
    } catch (error) {
      const posted =
        refusalOf(error) &&
        (await api.callIfSpare<Posted>("chat.postMessage", { channel, thread_ts, ...this.#status() }));
      if (posted && posted.ts) this.#showing = { ts: posted.ts, streaming: false, since: Date.now() };
      else await this.#giveUp(!refusalOf(error));
    }
  }

  /** A call that failed without a refusal may have left a message that nobody would ever close. */
  async #giveUp(mayHavePosted: boolean): Promise<void> {
    const { place, thread } = this.#request;
    this.#timer = undefined;
    await this.#react();
    if (mayHavePosted)
      await this.#door.engine.send(thread, { kind: "tidy", place, worker: this.#owner.worker, whose: "own" });
  }

  async #react(): Promise<void> {
    if (!this.#reacted) await acknowledge(this.#door, this.#request);
    this.#reacted = true;
  }

  #status(): object {
    const marks = { pending: "…", in_progress: "…", complete: "✓", error: "✗" };
    const tools = [...this.#tasks.values()].map(({ title, status }) => `${marks[status]} ${code(title)}`);
    this.#changed.clear();
    return {
      text: "Working on it…",
      blocks: [context(["Working on it…", ...tools].join("\n")), this.#controls],
    };
  }

  #newChunks(): AnyChunk[] {
    const tasks = [...this.#changed].flatMap((id) => this.#tasks.get(id) ?? []);
    this.#changed.clear();
    // The last word is held back, so that a mention or a token is never sent in halves.
    const words = this.#draft.slice(0, MESSAGE_BYTES).replace(/(?<![!-~])[!-~]*[\ud800-\udbff]?$/, "");
    const safe = breakMentions(this.#door.secrets.maskSecretsAndTokens(words));
    const text = safe.startsWith(this.#sent) ? safe.slice(this.#sent.length) : `\n\n${safe}`;
    const bytes = this.#bytes + Buffer.byteLength(text);
    // What does not fit arrives with the whole answer.
    if (text.trim() === "" || bytes > MESSAGE_BYTES) return tasks;
    [this.#sent, this.#bytes] = [safe, bytes];
    return [{ type: "markdown_text", text }, ...tasks];
  }
}

/** Where a stream goes. In a channel, Slack must be told whom it is for. */
export function streamTarget({ workspace }: Door, { channel, thread, direct }: Place, user: string): object {
  const recipient = { recipient_user_id: user, recipient_team_id: workspace.self.teamId };
  return { channel, thread_ts: thread, ...(!direct && recipient) };
}

/** The cheapest sign that a message has been seen. */
export async function acknowledge({ api }: Door, { place: { channel, message } }: Request): Promise<void> {
  if (message) await api.callIfSpare("reactions.add", { channel, timestamp: message, name: "eyes" });
}
