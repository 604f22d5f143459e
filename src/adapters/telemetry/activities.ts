import { z } from "zod";
import type { AuditRecord } from "../../core/audit.ts";
import type { EngineEvent } from "../../core/engine-event.ts";
import { isObject } from "../../core/json.ts";
import { getOrInsert } from "../../core/maps.ts";
import type { Usage } from "../../core/model.ts";
import { isAnswer, type Thread, type ThreadEvent } from "../../core/thread.ts";
import type { Catalogue, Outcome } from "../../core/tools.ts";

/**
 * A part of a run that has ended. Metrics and traces are made from these alone, and these hold only ids,
 * times and names from the config, so nothing that anyone wrote can reach either.
 */
export type Activity = { thread: string; run: string; agent: string; from: number; to: number } & (
  | { kind: "run"; requester: string; planner: string; outcome: "answered" | "failed" | "stopped" }
  /** From the request until a worker starts on it. */
  | { kind: "queue" }
  | { kind: "model"; model: string; usage: Usage }
  | { kind: "tool"; tool: string; call: string; write: boolean; outcome: Outcome["status"] }
  | { kind: "approval"; tool: string; approval: string; outcome: string }
  | { kind: "click"; approval: string; user: string; act: string }
);

export interface ActivityDeps {
  thread(id: string): Promise<Thread>;
  catalogue: Catalogue;
}

/** What the agent planner notes of a step that took a model call. */
const ModelMemo = z.object({ model: z.string(), usage: z.custom<Usage>(isObject) });

const ENDING_EVENTS: ThreadEvent["type"][] = ["request", "step", "result"];
const DECISIONS = ["approved", "denied", "expired", "withdrawn", "replaced", "edit"];

/** The activities that one commit has ended. Each may have begun on another process, so its start is read from the thread's log. */
export async function activitiesIn(events: readonly EngineEvent[], deps: ActivityDeps): Promise<Activity[]> {
  const activities: Activity[] = [];
  const threads = new Map<string, Promise<Thread>>();
  const threadOf = (id: string): Promise<Thread> => getOrInsert(threads, id, () => deps.thread(id));

  for (const each of events) {
    if (each.kind === "logged") {
      if (ENDING_EVENTS.includes(each.event.type))
        activities.push(...endedBy(each.event, await threadOf(each.thread), deps.catalogue));
    } else {
      const { record } = each;
      if (record.thread && (record.type === "vote" || DECISIONS.includes(record.type)))
        activities.push(...decidedBy(record, await threadOf(record.thread)));
    }
  }
  return activities;
}

function endedBy(event: ThreadEvent, thread: Thread, catalogue: Catalogue): Activity[] {
  const run = thread.runs.get(event.run);
  if (!run) return [];
  const { request, agent, planner } = run;
  const common = { thread: thread.id, run: run.id, agent, to: event.at };
  const asked = Math.min(request.at, event.at);
  if (event.type === "request") return [{ ...common, kind: "queue", from: asked }];

  if (event.type === "step") {
    const { model, usage } = ModelMemo.safeParse(event.step.memo).data ?? {};
    const outcome = run.stopped ? "stopped" : event.step.failed ? "failed" : "answered";
    const requester = request.requester.kind;
    return [
      ...(model && usage ? [{ ...common, kind: "model", from: event.began, model, usage } as const] : []),
      ...(isAnswer(event.step)
        ? [{ ...common, kind: "run", from: asked, requester, planner, outcome } as const]
        : []),
    ];
  }

  const call = event.type === "result" && thread.calls.get(event.call);
  if (!call) return [];
  const from =
    firstAt(thread, run.id, (each) => each.type === "started" && each.call === call.id) ?? event.at;
  // A model can make up any name.
  const tool = catalogue.find(call.tool)?.name ?? "unknown";
  const write = call.write === true;
  return [{ ...common, kind: "tool", from, tool, call: call.id, write, outcome: event.outcome.status }];
}

function decidedBy(record: AuditRecord, thread: Thread): Activity[] {
  const { type, actor, approval = "", tool = "" } = record;
  const run = thread.runs.get(record.run ?? "");
  if (!run) return [];
  const to = Date.parse(record.at);
  const common = { thread: thread.id, run: run.id, agent: run.agent, approval, to };
  const from =
    firstAt(thread, run.id, (event) => event.type === "asked" && event.approval === approval) ?? to;
  // An approval that is withdrawn after it was given has ended once already.
  const again =
    type !== "approved" &&
    firstAt(
      thread,
      run.id,
      (event) => event.type === "approved" && event.call === record.call && event.at >= from,
    );
  return [
    ...(actor ? [{ ...common, kind: "click", from: to, user: actor, act: type } as const] : []),
    ...(type === "vote" || again
      ? []
      : [{ ...common, kind: "approval", from, tool, outcome: type } as const]),
  ];
}

/** When a run first had such an event. Only the log since the run's request is read, however long the thread is. */
function firstAt(
  { events }: Thread,
  run: string,
  matches: (event: ThreadEvent) => boolean,
): number | undefined {
  const start = events.findLastIndex((event) => event.type === "request" && event.run === run);
  return events.slice(start).find(matches)?.at;
}
