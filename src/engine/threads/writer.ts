import type { Approval } from "../../core/approval.ts";
import type { JsonObject } from "../../core/json.ts";
import {
  LeaseLost,
  type Change,
  type Commit,
  type CommitResult,
  type Lease,
  type LogEntry,
} from "../../storage/index.ts";
import {
  isAnswer,
  type Call,
  type RunEvent,
  type Run,
  type Thread,
  type ThreadEvent,
} from "../../core/thread.ts";
import { approvalRecord } from "../approvals/records.ts";
import { audit, factsOf } from "../audit/record.ts";
import { toOutbox, type ThreadMessage } from "../mailboxes.ts";
import type { EngineDeps } from "../deps.ts";
import { withEvent } from "../events.ts";
import { extend, threadLog, type Folded } from "./thread-cache.ts";

/** The one writer of a thread's log. Each entry goes with its audit record. */
export class ThreadWriter {
  readonly lease: Lease<ThreadMessage>;
  /** A cache of approvals. It may be stale, so a commit that changes one has a guard. */
  readonly approvals = new Map<string, Approval>();
  readonly #deps: EngineDeps;
  readonly #folded: Folded;

  constructor(deps: EngineDeps, lease: Lease<ThreadMessage>, folded: Folded) {
    this.#deps = deps;
    this.lease = lease;
    this.#folded = folded;
  }

  get thread(): Thread {
    return this.#folded.thread;
  }

  async approvalOf({ approval: id }: Call): Promise<Approval | undefined> {
    return id === undefined
      ? undefined
      : (this.approvals.get(id) ?? this.#deps.store.get(approvalRecord(id)));
  }

  /** Applies an event now, and stores it with the next commit. Use it only if a retry would make the event again. */
  record(run: Pick<Run, "id">, event: RunEvent, auditDetail?: JsonObject): void {
    const { entry, changes } = this.#encode(run, event, auditDetail);
    extend(this.#folded, [entry]);
    this.lease.stage(...changes);
    if (event.type === "step" || event.type === "result") this.lease.resetAttempts();
  }

  /** A note for a run that has expired with its thread is dropped. */
  note(run: string, text: string): void {
    if (this.thread.runs.has(run)) this.record({ id: run }, { type: "note", text });
  }

  /** Stores events only if the guards hold, and applies them only then. */
  async commit(run: Run, events: RunEvent[], { guards, changes }: Commit): Promise<CommitResult> {
    const encoded = events.map((event) => this.#encode(run, event));
    // A Redis failover can lose a commit but keep the lease. No call may start if the log is missing entries.
    const log = threadLog(this.thread.id);
    const whole = log.hasLength(this.thread.events.length - log.countAppends(this.lease.staged));
    const result = await this.lease.commit(
      [whole, ...guards],
      [...changes, ...encoded.flatMap((each) => each.changes)],
    );
    if (result.failed === whole) throw new LeaseLost();
    if (result.ok) for (const { entry } of encoded) extend(this.#folded, [entry]);
    else this.approvals.clear();
    return result;
  }

  #encode(
    { id: run }: Pick<Run, "id">,
    given: RunEvent,
    auditDetail?: JsonObject,
  ): { entry: LogEntry<ThreadEvent>; changes: Change[] } {
    const { id: thread, open } = this.thread;
    const log = threadLog(thread);
    const event = { ...given, run, at: Date.now() };
    const { change, entry } = log.append(event);
    const changes = [withEvent(change, { kind: "logged", thread, event })];
    const facts = factsOf(this.thread, run, event, this.#deps);
    if (facts) changes.push(audit(this.#deps.secrets, facts, auditDetail));
    const pause = event.type === "result" ? this.thread.calls.get(event.call)?.pause : undefined;
    if (pause?.questionId && !pause.answer)
      changes.push(toOutbox(thread, { kind: "question_ended", id: pause.questionId }));
    if (event.type === "request") changes.push(log.expire("forever"));
    if (event.type === "step" && isAnswer(event.step) && open.size === 1) changes.push(log.expire());
    return { entry, changes };
  }
}
