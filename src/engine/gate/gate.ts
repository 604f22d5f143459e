import { isOpen, votersOf, type Approval } from "../../core/approval.ts";
import { personBehind } from "../../core/request.ts";
import { combine, type Change, type Commit, type Guard } from "../../storage/index.ts";
import { latestCalls, type Call, type Run, type RunEvent } from "../../core/thread.ts";
import { revise } from "../approvals/records.ts";
import { judgedDetail } from "../audit/authority.ts";
import { toOutbox } from "../mailboxes.ts";
import type { EngineDeps } from "../deps.ts";
import { policyFor } from "../rules/decide.ts";
import type { ThreadWriter } from "../threads/writer.ts";
import { postCards, type CallToAsk } from "./ask.ts";
import { heldCalls, Holds, type Hold } from "./holds.ts";
import { toolUses } from "./limits.ts";
import { judge, proposalOf, type Judged } from "./judge.ts";
import { isStillPaused, hasReachedServer, PausedCalls } from "./pauses.ts";
import { abandoned, recordResult, refusalOf, UNREADABLE_APPROVAL } from "./results.ts";
import { ALREADY_WAITING, ruleOn, type Start, type Subject } from "./ruling.ts";
import { startRecords } from "./start.ts";
import { firstHeld, followsRunningWrite } from "./write-order.ts";

export type Launch = Pick<Start, "judged" | "approvers">;

const NEVER_ASKS = "The rules make this call wait for approval, and gathering evidence asks nobody.";

export interface GateHooks {
  /** Makes a call whose start is now on record. */
  launch(run: Run, call: Call, start: Launch): void;
  /** The changes that post the planner's text before a run's new cards. */
  postIntro(run: Run): Promise<Change[]>;
}

/** The one way from a planner's call to a tool: judge, ask if need be, record the start. */
export class Gate {
  readonly #deps: EngineDeps;
  readonly #writer: ThreadWriter;
  readonly #hooks: GateHooks;
  readonly #holds: Holds;
  /** The writes that could start, but wait for an earlier one. They are judged again when their turn comes. */
  readonly #queued = new Set<Call>();
  /** A guard of a start has failed, so what the guards check must be read, and not assumed. */
  #hasLostRace = false;

  constructor(deps: EngineDeps, writer: ThreadWriter, hooks: GateHooks) {
    this.#deps = deps;
    this.#writer = writer;
    this.#hooks = hooks;
    this.#holds = new Holds(deps.store);
  }

  /** Moves each of a run's calls as far as it can go. Returns false if it lost a race, and must look again. */
  async advance(run: Run): Promise<boolean> {
    const toAsk: CallToAsk[] = [];
    for (const call of latestCalls(run)) {
      if (canMove(run, call) && !(await this.#move(run, call, toAsk))) return false;
    }
    return (
      toAsk.length === 0 || postCards(this.#deps, this.#writer, run, toAsk, () => this.#hooks.postIntro(run))
    );
  }

  /** A call that needs a card is added to `toAsk`, so that the cards of a step are posted together. */
  async #move(run: Run, call: Call, toAsk: CallToAsk[]): Promise<boolean> {
    const approval = await this.#writer.approvalOf(call);
    const subject = { thread: this.#writer.thread, run, call, approval };
    if (hasReachedServer(call)) return this.#resume(subject);
    if (run.stopped) return this.#refuse(subject, run.stopped.why);
    if (call.approval && !approval) return this.#refuse(subject, UNREADABLE_APPROVAL);
    // It was withdrawn after it was approved, and the message that says so is on its way.
    if (approval && !isOpen(approval)) return true;
    if (this.#queued.has(call) && followsRunningWrite(run, call)) return true;
    // A held write is judged every second or so, which is too often to read its previews.
    if (call.heldAt && this.#testsPreviews(call) && (await this.#holds.on(firstHeld(run, call).tool, true)))
      return true;

    const ruling = await ruleOn(this.#deps, subject, { optimistic: !this.#hasLostRace });
    if (ruling.kind === "wait") return true;
    if (ruling.kind === "start") return this.#start(subject, ruling);
    if (ruling.kind === "refuse") return this.#refuse(subject, ruling.text, ruling.judged);

    const judged = ruling.kind === "ask" ? ruling.judged : undefined;
    const refusal = run.steps.at(-1)?.neverAsks ? NEVER_ASKS : await this.#whyOverLimit(call);
    if (refusal) return this.#refuse(subject, refusal, judged);
    if (toAsk.some(({ ask }) => ask.judged.fingerprint === judged?.fingerprint))
      return this.#refuse(subject, ALREADY_WAITING, judged);
    if (ruling.kind === "ask") toAsk.push({ call, ask: ruling, replaces: approval });
    else await new PausedCalls(this.#writer).pause(run, call, ruling.pause);
    return true;
  }

  #testsPreviews({ tool }: Call): boolean {
    return policyFor(this.#deps.policy, tool).rules.some(({ previewWhen }) => previewWhen);
  }

  /** Nobody should be asked to approve a call that its rate limit would refuse. */
  async #whyOverLimit({ tool, id }: Call): Promise<string | undefined> {
    const { guards, whySpent } = toolUses(this.#deps.policy, tool, id);
    return guards.length > 0 ? whySpent((await this.#deps.store.commit(guards, [])).failed) : undefined;
  }

  /**
   * Resumes a call that its server paused. It has passed the gate, so it needs no new approval, but a refusal still
   * ends it.
   */
  async #resume({ run, call, approval }: Subject): Promise<boolean> {
    // Its totals have counted it already. A poll is judged as at the call's start, so a new freeze does not end it.
    const assume = { totals: {}, at: call.pause?.next === "poll" ? call.startedAt : undefined };
    const judged = await judge(this.#deps, { ...proposalOf(run, call), assume });
    if ("refusal" in judged) {
      await recordResult(this.#deps, this.#writer, run, call, abandoned(call, judged.refusal));
      return true;
    }
    const write = call.write === true;
    const acts = write && call.pause?.next === "continue" && !run.stopped;
    if (acts && (await this.#isHeld(run, call, judged))) return true;
    const event: RunEvent = { type: "started", call: call.id, fingerprint: judged.fingerprint, write };
    const { failed } = await this.#writer.commit(run, [event], this.#stillWanted(acts));
    return this.#afterStart(run, call, failed, { judged, approvers: approval ? votersOf(approval) : [] });
  }

  async #refuse(
    { run, call, approval }: Subject,
    text: string,
    judged?: Pick<Judged, "facts" | "verdict">,
  ): Promise<boolean> {
    const result = refusalOf(call, text);
    if (!approval || !isOpen(approval)) {
      this.#writer.record(run, result, judged && judgedDetail(this.#deps.policy, judged, run));
      return true;
    }
    const ended: Approval = { ...approval, status: run.stopped ? "withdrawn" : "failed", detail: text };
    return (await this.#writer.commit(run, [result], revise(this.#deps, approval, ended))).ok;
  }

  /** One commit checks the fence, Stop, `pause`, the rate limits, the totals and the approval, and records the start. */
  async #start(subject: Subject, start: Start): Promise<boolean> {
    const { run, call } = subject;
    const { judged } = start;
    const write = !judged.tool.readOnly;
    if (write && followsRunningWrite(run, call)) {
      this.#queued.add(call);
      return true;
    }
    if (write && (await this.#isHeld(run, call, judged))) return true;

    const { event, running, ...records } = await startRecords(this.#deps, subject, start);
    const uses = toolUses(this.#deps.policy, judged.tool.name, call.id);
    const { failed } = await this.#writer.commit(
      run,
      [event],
      combine(this.#stillWanted(write), records, uses),
    );
    if (failed) this.#hasLostRace = true;
    else if (running) this.#writer.approvals.set(running.id, running);

    const spent = uses.whySpent(failed);
    return spent ? this.#refuse(subject, spent, judged) : this.#afterStart(run, call, failed, start);
  }

  /** Guards that no message such as Stop has come, and for a call that acts, no `pause`. */
  #stillWanted(acts: boolean): Commit {
    return { guards: [this.#writer.lease.nothingNew, ...(acts ? this.#holds.guards : [])], changes: [] };
  }

  async #afterStart(run: Run, call: Call, failed: Guard | undefined, start: Launch): Promise<boolean> {
    if (failed) return this.#holds.guards.includes(failed) && this.#isHeld(run, call, start.judged, true);
    await this.#writer.lease.confirm();
    this.#hooks.launch(run, call, start);
    return true;
  }

  /** Holds a write back if an admin has paused it, or a write that must run before it. */
  async #isHeld(run: Run, call: Call, { fingerprint }: Judged, fresh = false): Promise<boolean> {
    const first = firstHeld(run, call);
    // If the pause has only just ended, the earlier write still goes first.
    const hold =
      (await this.#holds.on(first.tool, fresh)) ?? (first === call ? undefined : { pattern: first.tool });
    if (hold && !call.heldAt) this.#holdBack(run, call, fingerprint, hold);
    return hold !== undefined;
  }

  #holdBack(run: Run, call: Call, fingerprint: string, { pattern, until }: Omit<Hold, "by">): void {
    const { thread, place, requester } = run.request;
    const text = `Writes${pattern === "*" ? "" : ` of \`${pattern}\``} are paused, so \`${call.tool}\` is waiting. It goes on when ${until ? "the pause ends, or " : ""}an admin says \`resume\`.`;
    this.#writer.record(run, { type: "held", call: call.id, fingerprint });
    const person = personBehind(requester);
    this.#writer.lease.stage(
      toOutbox(thread, { kind: "reply", place, requester, text, updatesViews: true }),
      ...(person ? [heldCalls(person).add(`${call.id} ${thread}`, Date.now())] : []),
    );
  }
}

function canMove(run: Run, call: Call): boolean {
  if (call.state === "running" || call.state === "finished") return false;
  return run.stopped !== undefined || (call.state !== "waiting" && !isStillPaused(call));
}
