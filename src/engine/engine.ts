import { cardOf, type Approval, type Click } from "../core/approval.ts";
import { digest, newId } from "../core/ids.ts";
import type { JsonObject } from "../core/json.ts";
import type { Delivery } from "../core/outlet.ts";
import type { Agent } from "../core/planner.ts";
import type { Request } from "../core/request.ts";
import type { Change } from "../storage/backend.ts";
import type { Rate } from "../core/policy.ts";
import type { Thread } from "../core/thread.ts";
import type { Outcome } from "../core/tools.ts";
import { approverOf } from "./approvals/actor.ts";
import { loadCard } from "./approvals/records.ts";
import { settleClicks } from "./approvals/settle-clicks.ts";
import { keepCardsCurrent } from "./approvals/sweep.ts";
import { Controls } from "./controls.ts";
import { use } from "./gate/limits.ts";
import { look, type Look } from "./gate/look.ts";
import { judge } from "./gate/judge.ts";
import type { Lease } from "../storage/lease.ts";
import {
  toCard,
  toDesk,
  type Answered,
  toOutbox,
  toThread,
  type OutboxMessage,
  type Stop,
  type ThreadMessage,
} from "./mailboxes.ts";
import { Dispatcher } from "../storage/dispatcher.ts";
import { deliverMessages } from "./outbox.ts";
import type { Extensions, EngineOptions, EngineDeps } from "./deps.ts";
import { agentIn } from "./threads/admit.ts";
import { driveThread } from "./threads/driver.ts";
import { ThreadCache } from "./threads/thread-cache.ts";

/** Slack can deliver an event again for up to a day. */
const REMEMBER_MS = 25 * 3_600_000;

/** What doors and workflows see. Each call that takes something in resolves only once it is stored. */
export class Engine {
  readonly controls: Controls;
  readonly #deps: EngineDeps;
  readonly #readers: ThreadCache;
  readonly #closing = new AbortController();

  constructor(options: EngineOptions) {
    this.#deps = { ...options, mail: new Dispatcher(options) };
    this.#readers = new ThreadCache(options.store);
    this.controls = new Controls(this.#deps);
  }

  /** Starts doing the work, as well as accepting it. */
  async start(extensions: Extensions): Promise<void> {
    const deps = { ...this.#deps, ...extensions };
    const cache = new ThreadCache(deps.store);
    await deps.mail.start({
      thread: (lease: Lease<ThreadMessage>) => driveThread(deps, cache, lease),
      card: (lease: Lease<Click>) => settleClicks(deps, lease),
      out: (lease: Lease<OutboxMessage>) => deliverMessages(deps.outlet, lease),
      desk: (lease) => {
        const desk = extensions.desks[lease.id.split(":", 1)[0] ?? ""];
        return desk ? desk(lease) : Promise.reject(new Error("This process's config has no such workflow."));
      },
    });
    void keepCardsCurrent(deps, this.#closing.signal);
  }

  /** Hands all work over to other processes. Writes that are running finish first. */
  close(): Promise<void> {
    this.#closing.abort();
    return this.#deps.mail.close();
  }

  /** Returns false for a repeat. `also` is stored in the same step. */
  submit(request: Request, also: Change[] = []): Promise<boolean> {
    return this.#once(request.id, [toThread(request.thread, { kind: "request", request }), ...also]);
  }

  stop(stop: Stop): Promise<boolean> {
    return this.#once(stop.id, [toThread(stop.thread, { kind: "stop", stop })]);
  }

  click(click: Click): Promise<boolean> {
    return this.#once(click.id, [toCard(cardOf(click.targets[0] ?? ""), click)]);
  }

  /** Answers a call that waits for its requester. The caller has checked who it is from. */
  answer(id: string, thread: string, answered: Answered): Promise<boolean> {
    return this.#once(id, [toThread(thread, { kind: "answer", ...answered })]);
  }

  /** Sends a letter to a workflow's mailbox, which has one worker at a time like any other. */
  post(id: string, desk: string, key: string, message: object): Promise<boolean> {
    return this.#once(id, [toDesk(desk, key, message)]);
  }

  /** Makes a read that belongs to no run. */
  look(read: Omit<Look, "editors">): Promise<Outcome> {
    return look(this.#deps, { ...read, editors: [] });
  }

  /**
   * Counts one use against a rate limit that all processes share. Returns the limit, in words, if it is spent.
   * Uses with the same `id` count as one.
   */
  async spend(name: string, rate: Rate, id = newId()): Promise<string | undefined> {
    const { guard, changes, limit } = use(name, rate, id);
    return (await this.#deps.mail.commit([guard], changes)) && limit;
  }

  /** A thread as it is stored. A run shows in it from its first call, card or answer. */
  thread(id: string): Promise<Thread> {
    return this.#readers.read(id);
  }

  /** Whether a thread has a run that has not ended, or a request that has not begun. */
  async isBusy(thread: string): Promise<boolean> {
    // The mailbox comes first, because a request leaves it in the commit that stores its run.
    const hasLetters = await this.#deps.store.commit(
      [{ is: "items", mailbox: `thread:${thread}`, count: 0 }],
      [],
    );
    return hasLetters !== undefined || (await this.thread(thread)).open.size > 0;
  }

  /** Calls `listener` with each commit that this process makes, until the function that is returned is called. */
  observe(listener: (changes: readonly Change[]) => void): () => void {
    this.#deps.mail.commits.on("commit", listener);
    return () => this.#deps.mail.commits.off("commit", listener);
  }

  /** Stores a delivery, to be tried until it is done. Those in one lane keep their order. */
  async send(lane: string, delivery: Delivery, also: Change[] = []): Promise<void> {
    await this.#deps.mail.commit([], [...also, toOutbox(lane, delivery)]);
  }

  card(id: string): Promise<Approval[]> {
    return loadCard(this.#deps.store, id);
  }

  agentIn(channel: string): Agent | undefined {
    return agentIn(this.#deps.agents, channel);
  }

  /** Tells, for each of some approvals, whether a person is among its approvers now. */
  approves(user: string, approvals: Approval[]): Promise<(approval: Approval) => boolean> {
    return approverOf(this.#deps, user, approvals);
  }

  /** Why the gate would refuse an edit, so that a form can say so while it is still open. */
  async checkEdit(approval: Approval, args: JsonObject, editor: string): Promise<string | undefined> {
    const editors = [...approval.editors, editor];
    const judged = await judge(this.#deps, { ...approval, channel: approval.place.channel, args, editors });
    if ("refusal" in judged) return judged.refusal;
    return judged.fingerprint === approval.fingerprint ? "Nothing was changed." : undefined;
  }

  async #once(id: string, changes: Change[]): Promise<boolean> {
    const key = `seen:${digest(id).slice(0, 24)}`;
    const seen: Change = { do: "put", key, value: "1", ttl: REMEMBER_MS };
    return !(await this.#deps.mail.commit([{ is: "record", key, value: undefined }], [seen, ...changes]));
  }
}
