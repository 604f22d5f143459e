import { nameOf } from "../../core/request.ts";
import { runId } from "../../core/thread.ts";
import { audit } from "../audit/record.ts";
import { notice, reply, type ThreadMessage } from "../mailboxes.ts";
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
  if ("refusal" in admission)
    return rejectRequest(deps, writer, message, admission.refusal, { privately: true });
  reporter.progress({ id, request });
  const { agent, planner, author, timeZone } = admission;
  const { remarks: earlier, files, changes } = await gatherContext(deps, writer, request);
  lease.take(message);
  lease.stage(...changes);
  const kept = { ...request, quoted: undefined, attached: undefined };
  const names = { agent: agent.name, planner: planner.name, author };
  writer.record({ id }, { type: "request", request: kept, ...names, timeZone, earlier, files });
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
  const actor = nameOf(requester);
  const detail = { channel: place.channel, ...(place.thread && { thread_ts: place.thread }), reason: text };
  writer.lease.take(message);
  writer.lease.stage(audit(secrets, { type: "refused_request", actor, thread, detail }));
  if (silently) return;
  if (request.quiet) {
    // Its requester reads the thread, and would otherwise wait for ever.
    const run = { id: runId(request) };
    writer.record(run, { type: "request", request, agent, planner: "", author: actor, earlier: [] });
    if (stoppedBy) writer.record(run, { type: "stopped", by: stoppedBy, why: text });
    const seen = writer.thread.events.length;
    writer.record(run, { type: "step", step: { text, failed: true }, seen, began: Date.now() });
  } else if (privately && requester.kind === "person") writer.lease.stage(notice(requester.id, place, text));
  else writer.lease.stage(reply(request, text));
}
