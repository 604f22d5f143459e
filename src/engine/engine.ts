import { approvalsOn, cardOf, type Approval, type Click } from "../core/approval.ts";
import type { EngineEvent } from "../core/engine-event.ts";
import { digest, newId } from "../core/ids.ts";
import type { JsonObject } from "../core/json.ts";
import type { Delivery } from "../core/outlet.ts";
import type { Agent } from "../core/planner.ts";
import type { Request } from "../core/request.ts";
import { defineText, REPLICATE, type Change } from "../storage/index.ts";
import type { Rate } from "../core/policy.ts";
import type { Thread } from "../core/thread.ts";
import type { Outcome } from "../core/tools.ts";
import { rightsOf, type Rights } from "./approvals/actor.ts";
import { needsUnder } from "./approvals/needs.ts";
import { approvalKeys, indexes, loadCard } from "./approvals/records.ts";
import { settleClicks } from "./approvals/settle-clicks.ts";
import { keepCardsCurrent } from "./approvals/sweep.ts";
import { recentWaits, type Wait } from "./approvals/waits.ts";
import { recordPolicy } from "./audit/authority.ts";
import { Polls } from "./audit/polls.ts";
import { Controls } from "./controls.ts";
import { spend } from "./gate/limits.ts";
import type { Look } from "./gate/look.ts";
import { judge } from "./gate/judge.ts";
import { eventsIn } from "./events.ts";
import {
  cardMailbox,
  outbox,
  threadMailbox,
  toOutbox,
  type Answered,
  type Revision,
  type Stop,
} from "./mailboxes.ts";
import { deliverMessages } from "./outbox.ts";
import type { EngineDeps, Extensions } from "./deps.ts";
import { agentIn } from "./threads/admit.ts";
import { contextReads } from "./threads/context.ts";
import { driveThread } from "./threads/driver.ts";
import { ThreadCache } from "./threads/thread-cache.ts";

/** Slack can deliver an event again for up to a day. */
const seen = defineText({ key: (id: string) => `seen:${digest(id).slice(0, 24)}`, ttl: 25 * 3_600_000 });

/** When Redis was last restored from a backup, in seconds. Whoever restores it sets this, with every process stopped. */
const restored = defineText({ key: () => "restored", ttl: "forever" })();

/** The API for doors and features. A method that accepts input resolves only once the input is stored. */
export class Engine {
  readonly controls: Controls;
  readonly #deps: EngineDeps;
  readonly #readers: ThreadCache;
  readonly #polls: Polls;
  readonly #closing = new AbortController();
  #restoredAt: number | undefined;

  constructor(deps: EngineDeps) {
    this.#deps = deps;
    this.#readers = new ThreadCache(deps.store);
    this.#polls = new Polls(deps);
    this.controls = new Controls(this.#deps, this.#readers);
  }

  /** Starts doing the work, as well as accepting it. */
  async start(extensions: Extensions): Promise<void> {
    const deps = { ...this.#deps, ...extensions };
    const cache = new ThreadCache(deps.store);
    await recordPolicy(deps);
    await deps.dispatcher.start([
      threadMailbox.consumer(
        (lease) => driveThread(deps, cache, lease),
        (id, sent) => cache.toPreload(id, sent?.kind === "request" ? contextReads(deps, sent.request) : []),
      ),
      cardMailbox.consumer(
        (lease) => settleClicks(deps, lease),
        (id) => ({ records: approvalKeys(approvalsOn(id)) }),
      ),
      outbox.consumer((lease) => deliverMessages(deps.outlet, lease)),
      ...extensions.consumers,
    ]);
    void keepCardsCurrent(deps, this.#closing.signal);
  }

  /** Hands all work over to other processes. Writes that are running finish first. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.#deps.dispatcher.close();
    await this.#polls.saveAll();
  }

  /** Returns false for a repeat. `also` is stored in the same step. */
  submit(request: Request, also: Change[] = []): Promise<boolean> {
    const changes = [threadMailbox.send(request.thread, { kind: "request", request }), ...also];
    // Only a person's request is acknowledged to Slack. A replica that lags must not hold up an alert's triage.
    return this.once(request.id, changes, { replicated: request.requester.kind === "person" });
  }

  stop(stop: Stop): Promise<boolean> {
    return this.once(stop.id, [threadMailbox.send(stop.thread, { kind: "stop", stop })]);
  }

  /** Reports an edit or a deletion. A request that arrives after its own deletion counts as a repeat. */
  revise(revision: Revision): Promise<boolean> {
    return this.once(revision.id, [
      threadMailbox.send(revision.thread, { kind: "revision", revision }),
      ...(revision.deleted ? [seen(revision.message).put("1")] : []),
    ]);
  }

  click(click: Click, also: Change[] = []): Promise<boolean> {
    return this.once(click.id, [cardMailbox.send(cardOf(click.targets[0] ?? ""), click), ...also]);
  }

  /** Answers a call that waits for its requester. The caller has checked who it is from. */
  answer(id: string, thread: string, answered: Answered): Promise<boolean> {
    return this.once(id, [threadMailbox.send(thread, { kind: "answer", ...answered })]);
  }

  /**
   * Commits changes once for an `id`, however often it is delivered. Returns false for a repeat. What is then
   * acknowledged is never sent again, so it waits until a failover cannot lose them. The work starts meanwhile.
   */
  async once(id: string, changes: Change[], { replicated = true } = {}): Promise<boolean> {
    const all = [seen(id).put("1"), ...changes, ...(replicated ? [REPLICATE] : [])];
    return (await this.#deps.store.commit([seen(id).isAbsent()], all)).ok;
  }

  /** Makes a read that belongs to no run. The audit folds its repeats. */
  look(read: Omit<Look, "editors">): Promise<Outcome> {
    return this.#polls.look({ ...read, editors: [] });
  }

  /**
   * Counts one use against a rate limit that all processes share. Returns the limit, in words, if it is spent.
   * Uses with the same `id` count as one.
   */
  spend(name: string, rate: Rate, id = newId()): Promise<string | undefined> {
    return spend(this.#deps.store, name, rate, id);
  }

  /** A thread as it is stored. A run shows in it from its first call, card or answer. */
  thread(id: string): Promise<Thread> {
    return this.#readers.read(id);
  }

  /** Whether a thread has a run that has not ended, or a request that has not begun. */
  async isBusy(thread: string): Promise<boolean> {
    // The mailbox comes first, because a request leaves it in the commit that stores its run.
    const { ok: isEmpty } = await this.#deps.store.commit([threadMailbox.isEmpty(thread)], []);
    return !isEmpty || (await this.thread(thread)).open.size > 0;
  }

  /** Calls `listener` with the events of each commit by this process. Returns a function that unsubscribes. */
  observe(listener: (events: EngineEvent[]) => void): () => void {
    const { events } = this.#deps.store;
    const tell = (changes: readonly Change[]): void => listener(eventsIn(changes));
    events.on("committed", tell);
    return () => events.off("committed", tell);
  }

  /** Stores a delivery, to be tried until it is done. Those in one lane keep their order. */
  async send(lane: string, delivery: Delivery, also: Change[] = []): Promise<void> {
    await this.#deps.store.write(...also, toOutbox(lane, delivery));
  }

  /** A card's approvals, to be shown. */
  async card(id: string): Promise<Approval[]> {
    const { store } = this.#deps;
    const restoredAt = (this.#restoredAt ??= Number((await store.get(restored)) ?? 0) * 1000);
    return (await loadCard(store, id)).map((each) =>
      each.createdAt < restoredAt ? { ...each, restored: true } : each,
    );
  }

  /** How many approvals are waiting. */
  pendingCount(): Promise<number> {
    return this.#deps.store.size(indexes.pending());
  }

  /** How long approvals waited, in the last 30 days. */
  waits(): Promise<Wait[]> {
    return recentWaits(this.#deps.store);
  }

  agentIn(channel: string): Agent | undefined {
    return agentIn(this.#deps.agents, channel);
  }

  rightsOf(user: string, approvals: Approval[]): Promise<Rights> {
    return rightsOf(this.#deps, user, approvals);
  }

  /** Who would have to approve an edit, or why the gate would refuse it, so that a form can say so while it is open. */
  async checkEdit(approval: Approval, args: JsonObject, editor: string): Promise<Approval["needs"] | string> {
    const editors = [...approval.editors, editor];
    const judged = await judge(this.#deps, { ...approval, channel: approval.place.channel, args, editors });
    if ("refusal" in judged) return judged.refusal;
    if (judged.fingerprint === approval.fingerprint) return "Nothing was changed.";
    return needsUnder(this.#deps.policy, approval.requester, judged);
  }
}
