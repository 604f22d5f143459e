import { cardOf, isOpen, votersOf, type Approval } from "../../core/approval.ts";
import { nameOf, personBehind } from "../../core/request.ts";
import type { Change, Guard } from "../../storage/index.ts";
import { latestCalls, type Call, type Run } from "../../core/thread.ts";
import { revise } from "../approvals/records.ts";
import { judgedDetail } from "../audit/authority.ts";
import { namesOf } from "../audit/names.ts";
import { audit } from "../audit/record.ts";
import { toOutbox } from "../mailboxes.ts";
import type { EngineDeps } from "../deps.ts";
import { policyFor } from "../rules/decide.ts";
import type { ThreadWriter } from "../threads/writer.ts";
import { postCards, type CallToAsk } from "./ask.ts";
import { heldCalls, Holds, type Hold } from "./holds.ts";
import { overLimit, toolUses } from "./limits.ts";
import { judge, proposalOf, type Judged } from "./judge.ts";
import { isStillPaused, hasReachedServer, PausedCalls } from "./pauses.ts";
import { abandoned, recordResult, UNREADABLE_APPROVAL } from "./results.ts";
import { ALREADY_WAITING, ruleOn, type Ruling, type Start } from "./ruling.ts";
import { countCall } from "./totals.ts";

export type Launch = Pick<Start, "judged" | "approvers">;

const NEVER_ASKS = {
  kind: "refuse",
  text: "The rules make this call wait for approval, and gathering evidence asks nobody.",
} as const;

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
      if (!this.#canMove(run, call)) continue;
      const approval = await this.#writer.approvalOf(call);
      if (hasReachedServer(call)) {
        if (!(await this.#resume(run, call, approval))) return false;
        continue;
      }
      if (run.stopped) {
        if (!(await this.#refuse(run, call, run.stopped.why, approval))) return false;
        continue;
      }
      if (call.approval && !approval) {
        await this.#refuse(run, call, UNREADABLE_APPROVAL);
        continue;
      }
      // It was withdrawn after it was approved, and the message that says so is on its way.
      if (approval && !isOpen(approval)) continue;

      if (this.#queued.has(call) && followsRunningWrite(run, call)) continue;
      // A held write is judged every second or so, which is too often to read its previews.
      if (call.heldAt && this.#testsPreviews(call) && (await this.#holds.on(firstHeld(run, call).tool, true)))
        continue;

      let ruling = await ruleOn(this.#deps, this.#writer.thread, run, call, approval, {
        optimistic: !this.#hasLostRace,
      });
      const judged = "judged" in ruling ? ruling.judged : undefined;
      if (ruling.kind === "ask" || ruling.kind === "pause")
        ruling = run.steps.at(-1)?.neverAsks ? NEVER_ASKS : ((await this.#limitReached(call)) ?? ruling);
      if (ruling.kind === "pause") await new PausedCalls(this.#writer).pause(run, call, ruling.pause);
      if (ruling.kind === "ask") {
        const { fingerprint } = ruling.judged;
        if (toAsk.some(({ ask }) => ask.judged.fingerprint === fingerprint)) ruling = ALREADY_WAITING;
        else toAsk.push({ call, ask: ruling, replaces: approval });
      }
      if (ruling.kind === "refuse" && !(await this.#refuse(run, call, ruling.text, approval, judged)))
        return false;
      if (ruling.kind === "start" && !(await this.#start(run, call, ruling, approval))) return false;
    }
    return (
      toAsk.length === 0 || postCards(this.#deps, this.#writer, run, toAsk, () => this.#hooks.postIntro(run))
    );
  }

  #canMove(run: Run, call: Call): boolean {
    if (call.state === "running" || call.state === "finished") return false;
    return run.stopped !== undefined || (call.state !== "waiting" && !isStillPaused(call));
  }

  #testsPreviews({ tool }: Call): boolean {
    return policyFor(this.#deps.policy, tool).rules.some(({ previewWhen }) => previewWhen);
  }

  /** Nobody should be asked to approve a call that its rate limit would refuse. */
  async #limitReached({ tool, id }: Call): Promise<Ruling | undefined> {
    const uses = toolUses(this.#deps.policy, tool, id);
    if (uses.length === 0) return undefined;
    const { failed } = await this.#deps.store.commit(
      uses.map(({ guard }) => guard),
      [],
    );
    const spent = uses.find(({ guard }) => guard === failed);
    return spent && { kind: "refuse", text: overLimit(tool, spent) };
  }

  /**
   * Resumes a call that its server paused. It has passed the gate, so it needs no new approval, but a refusal still
   * ends it.
   */
  async #resume(run: Run, call: Call, approval?: Approval): Promise<boolean> {
    // It is in its totals already. A freeze that has begun since is no reason to stop watching it.
    const assume = { totals: {}, at: call.pause?.next === "poll" ? call.startedAt : undefined };
    const judged = await judge(this.#deps, { ...proposalOf(run, call), assume });
    if ("refusal" in judged) {
      await recordResult(this.#deps, this.#writer, run, call, abandoned(call, judged.refusal));
      return true;
    }
    const { lease } = this.#writer;
    const acts = call.write === true && call.pause?.next === "continue" && !run.stopped;
    if (acts && (await this.#isHeld(run, call, judged))) return true;
    const started = {
      type: "started",
      call: call.id,
      fingerprint: judged.fingerprint,
      write: call.write === true,
    } as const;
    const { failed } = await this.#writer.commit(
      run,
      [started],
      [lease.nothingNew, ...(acts ? this.#holds.guards : [])],
      [],
    );
    return this.#afterStart(run, call, failed, {
      judged,
      approvers: approval ? votersOf(approval) : [],
    });
  }

  async #refuse(
    run: Run,
    call: Call,
    text: string,
    approval?: Approval,
    judged?: Pick<Judged, "facts" | "verdict">,
  ): Promise<boolean> {
    const result = { type: "result", call: call.id, outcome: { status: "refused", text } } as const;
    if (!approval || !isOpen(approval)) {
      this.#writer.record(
        run,
        result,
        judged && { ...judgedDetail(this.#deps.policy, judged), ...run.steps.at(-1)?.madeBy },
      );
      return true;
    }
    const status = run.stopped ? "withdrawn" : "failed";
    const { guards, changes } = revise(this.#deps, approval, { ...approval, status, detail: text });
    return (await this.#writer.commit(run, [result], guards, changes)).ok;
  }

  /** One commit checks the fence, Stop, `pause`, the rate limits, the totals and the approval, and records the start. */
  async #start(run: Run, call: Call, start: Start, approval?: Approval): Promise<boolean> {
    const { tool, fingerprint, facts } = start.judged;
    const write = !tool.readOnly;
    if (write && followsRunningWrite(run, call)) {
      this.#queued.add(call);
      return true;
    }
    if (write && (await this.#isHeld(run, call, start.judged))) return true;

    const names = write ? await namesOf(this.#deps.directory, [facts.person, ...start.approvers]) : undefined;
    const { thread, lease } = this.#writer;
    const uses = toolUses(this.#deps.policy, tool.name, call.id);
    const totals = countCall(start.judged.totals, { approved: approval !== undefined });
    const allowedBy = write && !approval ? start.basis : undefined;
    const underWay: Approval | undefined = approval && { ...approval, status: "running" };
    const running = underWay && revise(this.#deps, approval, underWay);
    const record = audit(this.#deps.secrets, {
      type: "call",
      actor: nameOf(run.request.requester),
      thread: thread.id,
      run: run.id,
      call: call.id,
      approval: approval?.id,
      tool: tool.name,
      detail: {
        ...judgedDetail(this.#deps.policy, start.judged),
        ...run.steps.at(-1)?.madeBy,
        names,
        fingerprint,
        basis: start.basis,
        approvers: start.approvers,
        justification: facts.justification,
      },
    });
    const { failed } = await this.#writer.commit(
      run,
      [
        {
          type: "started",
          call: call.id,
          fingerprint,
          write,
          allowedBy,
          counted: totals.counted.length > 0 ? totals.counted : undefined,
        },
      ],
      [
        lease.nothingNew,
        ...(write ? this.#holds.guards : []),
        ...totals.guards,
        ...start.guards,
        ...(running?.guards ?? []),
        ...uses.map(({ guard }) => guard),
      ],
      [
        ...start.changes,
        ...totals.changes,
        ...(running?.changes ?? []),
        ...uses.flatMap(({ changes }) => changes),
        record,
      ],
    );

    if (failed) this.#hasLostRace = true;
    if (underWay && !failed) this.#writer.approvals.set(underWay.id, underWay);

    const spent = uses.find(({ guard }) => guard === failed);
    if (spent) return this.#refuse(run, call, overLimit(tool.name, spent), approval, start.judged);
    return this.#afterStart(run, call, failed, start);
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

/** Writes that were allowed together run one at a time, in order, because a later one may depend on an earlier one. */
function allowedWith(run: Run, call: Call): Call[] {
  const card = ({ approval }: Call): string | undefined => approval && cardOf(approval);
  return latestCalls(run).filter((other) => card(other) === card(call));
}

function followsRunningWrite(run: Run, call: Call): boolean {
  const calls = allowedWith(run, call);
  // One that has stopped to ask a question, or is being polled, has not ended either.
  return calls.some(
    ({ write, state }, at) =>
      write && (state === "running" || (state === "paused" && at < calls.indexOf(call))),
  );
}

/** The held write that a call must follow, or else the call itself. */
function firstHeld(run: Run, call: Call): Call {
  return allowedWith(run, call).find((other) => other.heldAt || other === call) ?? call;
}
