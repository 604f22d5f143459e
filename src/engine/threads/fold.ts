import { callId, isAnswer, type Call, type Run, type Thread, type ThreadEvent } from "../../core/thread.ts";

const UNREADABLE = {
  by: "countersign",
  why: "Part of this thread's stored history cannot be read, so I stopped. A write may have run: check before you ask again.",
};

export function emptyThread(id: string): Thread {
  return { id, events: [], runs: new Map(), open: new Set(), calls: new Map(), declined: new Set() };
}

/** Applies one event. Live work and replay after a crash both come through here. */
export function apply(thread: Thread, event: ThreadEvent): void {
  thread.events.push(event);
  if (event.type === "request") {
    const { request, agent, planner } = event;
    const run: Run = { id: event.run, request, agent, planner, steps: [] };
    thread.runs.set(run.id, run);
    thread.open.add(run);
    if (request.requester.kind === "person") thread.declined.clear();
    return;
  }
  if (event.type === "unreadable") {
    // The entry may have been the start of a write, so no run that was open can safely go on.
    for (const run of thread.open) run.stopped ??= UNREADABLE;
    return;
  }
  const run = thread.runs.get(event.run);
  if (!run || event.type === "note") return;
  if (event.type === "stopped") run.stopped = { by: event.by, why: event.why, quiet: event.quiet };
  else if (event.type === "step") addStep(thread, run, event);
  else {
    const call = thread.calls.get(event.call);
    if (call) Object.assign(call, changeTo(call, event));
    if (event.type === "result" && event.declined && call?.fingerprint) thread.declined.add(call.fingerprint);
  }
}

function addStep(thread: Thread, run: Run, { step }: Extract<ThreadEvent, { type: "step" }>): void {
  const calls = (step.calls ?? []).map((call, index): Call => ({
    ...call,
    id: callId(run.id, run.steps.length, index),
    state: call.outcome ? "finished" : "new",
    editors: run.request.editors ?? [],
  }));
  run.steps.push({ ...step, calls });
  for (const call of calls) thread.calls.set(call.id, call);
  if (isAnswer(step)) thread.open.delete(run);
}

function changeTo(call: Call, event: Extract<ThreadEvent, { call: string }>): Partial<Call> {
  switch (event.type) {
    case "asked":
      return {
        state: "waiting",
        approval: event.approval,
        fingerprint: event.fingerprint,
        heldAt: undefined,
        pause: undefined,
        allowedBy: undefined,
      };
    case "approved":
      return { state: "approved" };
    case "edited":
      return {
        state: "new",
        args: event.args,
        approval: undefined,
        editors: [...new Set([...call.editors, event.by])],
      };
    case "held":
      return { heldAt: event.at, fingerprint: event.fingerprint ?? call.fingerprint };
    case "started":
      return {
        state: "running",
        fingerprint: event.fingerprint,
        write: event.write,
        heldAt: undefined,
        startedAt: call.pause && call.pause.next !== "unsent" ? call.startedAt : event.at,
        allowedBy: event.allowedBy ?? call.allowedBy,
        counted: event.counted,
        pause: call.pause?.purpose ? undefined : call.pause,
      };
    case "paused":
      return { state: "paused", pause: { ...event.pause, questionId: event.question } };
    case "answered": {
      const justification = call.pause?.purpose === "justification" && event.answer.content?.justification;
      if (typeof justification === "string")
        return { state: call.approval ? "approved" : "new", pause: undefined, justification };
      return { pause: call.pause && { ...call.pause, answer: event.answer } };
    }
    case "interrupted":
      return { state: call.pause ? "paused" : call.approval ? "approved" : "new" };
    case "result":
      return { state: "finished", outcome: event.outcome, declined: event.declined, heldAt: undefined };
  }
}
