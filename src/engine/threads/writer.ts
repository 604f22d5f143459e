import type { Approval } from "../../core/approval.ts";
import type { Change, Guard } from "../../storage/backend.ts";
import { isAnswer, type Call, type RunEvent, type Run, type Thread } from "../../core/thread.ts";
import { loadApproval } from "../approvals/records.ts";
import { audit, factsOf } from "../audit/record.ts";
import { LeaseLost, type Lease } from "../../storage/lease.ts";
import type { ThreadMessage } from "../mailboxes.ts";
import type { EngineDeps } from "../deps.ts";
import { addEntry, type Folded } from "./thread-cache.ts";

/** The one writer of a thread's log. Each entry goes with its audit record. */
export class ThreadWriter {
  readonly lease: Lease<ThreadMessage>;
  /** Approvals as this worker last saw them. Whatever acts on one that others can change is guarded. */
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
    return this.approvals.get(id ?? "") ?? loadApproval(this.#deps.store, id);
  }

  /** Applies an event now, and stores it with the next commit. For events that a retry would simply make again. */
  record(run: Pick<Run, "id">, event: RunEvent): void {
    const { entry, changes } = this.#encode(run, event);
    addEntry(this.#folded, entry);
    this.lease.stage(...changes);
    if (event.type === "step" || event.type === "result") this.lease.advance();
  }

  /** A note for a run that has expired with its thread is dropped. */
  note(run: string, text: string): void {
    if (this.thread.runs.has(run)) this.record({ id: run }, { type: "note", text });
  }

  /** Stores events only if the guards hold, and applies them only then. Returns the guard that failed. */
  async commit(run: Run, events: RunEvent[], guards: Guard[], changes: Change[]): Promise<Guard | undefined> {
    const encoded = events.map((event) => this.#encode(run, event));
    // A failover can lose an earlier commit and spare the lease. Nothing may start on a log with a hole in it.
    const count =
      this.thread.events.length - this.lease.staged.filter((change) => change.do === "append").length;
    const whole: Guard = { is: "entries", log: this.thread.id, count };
    const failed = await this.lease.commit(
      [whole, ...guards],
      [...changes, ...encoded.flatMap((each) => each.changes)],
    );
    if (failed === whole) throw new LeaseLost();
    if (failed) this.approvals.clear();
    else for (const { entry } of encoded) addEntry(this.#folded, entry);
    return failed;
  }

  #encode({ id: run }: Pick<Run, "id">, event: RunEvent): { entry: string; changes: Change[] } {
    const { secrets, retention } = this.#deps;
    const log = this.thread.id;
    const entry = JSON.stringify({ ...event, run, at: Date.now() });
    const changes: Change[] = [{ do: "append", log, entry }];
    const facts = factsOf(this.thread, run, event, secrets);
    if (facts) changes.push(audit(secrets, facts));
    // A thread starts to expire when its last run ends, and so never while a card waits.
    if (event.type === "request") changes.push({ do: "keep", log });
    const ends = event.type === "step" && isAnswer(event.step);
    if (ends && this.thread.open.size === 1) changes.push({ do: "keep", log, ttl: retention });
    return { entry, changes };
  }
}
