import { isAmong } from "../../core/directory.ts";
import { nameOf, type Request } from "../../core/request.ts";
import { runId } from "../../core/thread.ts";
import { audit } from "../audit/record.ts";
import { use } from "../gate/limits.ts";
import { notice, toOutbox, type ThreadMessage } from "../mailboxes.ts";
import type { EngineDeps, WorkerDeps } from "../deps.ts";
import { admit } from "./admit.ts";
import { gatherContext } from "./context.ts";
import type { ProgressReporter } from "./progress-reporter.ts";
import type { ThreadWriter } from "./writer.ts";

export type RequestMessage = Extract<ThreadMessage, { kind: "request" }>;

/** The requests in a thread's mailbox, in the order they were written. */
export function waitingRequests({ lease }: ThreadWriter): RequestMessage[] {
  return lease.messages
    .filter((message) => message.kind === "request")
    .sort((a, b) => a.request.at - b.request.at);
}

/** Turns a request into a run, or tells its requester why not. */
export async function beginRun(
  deps: WorkerDeps,
  writer: ThreadWriter,
  reporter: ProgressReporter,
  message: RequestMessage,
): Promise<void> {
  const { request } = message;
  const { lease, thread } = writer;
  const id = runId(request);
  if (thread.runs.has(id)) return lease.take(message);

  const admission = await admit(deps, request);
  const refusal = "refusal" in admission ? admission.refusal : await overLimit(deps, request);
  if (refusal || "refusal" in admission) {
    return rejectRequest(deps, writer, message, refusal ?? "", { privately: true });
  }
  reporter.progress({ id, request });
  const { agent, planner, author, timeZone } = admission;
  const { remarks: earlier, files, changes } = await gatherContext(deps, thread, request, agent);
  lease.take(message);
  lease.stage(...changes);
  const kept = { ...request, quoted: undefined, attached: undefined };
  writer.record(
    { id },
    {
      type: "request",
      request: kept,
      agent: agent.name,
      planner: planner.name,
      author,
      timeZone,
      earlier,
      files,
    },
  );
  if (changes.length > 0) await lease.flush();
}

/** Ends a request that never began. `privately` tells a person alone, and not their thread; `silently` tells nobody. */
export function rejectRequest(
  { secrets }: EngineDeps,
  writer: ThreadWriter,
  message: RequestMessage,
  text: string,
  { privately = false, silently = false, stoppedBy = "" } = {},
): void {
  const { request } = message;
  const { requester, place, thread, agent = "" } = request;
  writer.lease.take(message);
  writer.lease.stage(
    audit(secrets, {
      type: "refused_request",
      actor: nameOf(requester),
      thread,
      detail: { channel: place.channel, ...(place.thread && { thread_ts: place.thread }), reason: text },
    }),
  );
  if (silently) return;
  if (request.quiet) {
    // Its requester reads the thread, and would otherwise wait for ever.
    const run = { id: runId(request) };
    writer.record(run, {
      type: "request",
      request,
      agent,
      planner: "",
      author: nameOf(requester),
      earlier: [],
    });
    if (stoppedBy) writer.record(run, { type: "stopped", by: stoppedBy, why: text });
    writer.record(run, {
      type: "step",
      step: { text, failed: true },
      seen: writer.thread.events.length,
      began: Date.now(),
    });
  } else if (privately && requester.kind === "person") writer.lease.stage(notice(requester.id, place, text));
  else writer.lease.stage(toOutbox(thread, { kind: "reply", place, requester, text }));
}

async function overLimit(
  { policy, store, directory }: WorkerDeps,
  request: Request,
): Promise<string | undefined> {
  const { person: rate } = policy.limits;
  // An admin must always be able to say `pause`.
  if (
    !rate ||
    request.requester.kind !== "person" ||
    (await isAmong(directory, request.requester.id, policy.admins))
  )
    return undefined;
  const { guard, changes, limit } = use(`person:${request.requester.id}`, rate, runId(request));
  const { ok } = await store.commit([guard], changes);
  return ok ? undefined : `You have reached the limit of requests, ${limit}. Try again later.`;
}
