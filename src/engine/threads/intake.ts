import { nameOf, type Request } from "../../core/request.ts";
import type { Change } from "../../core/store.ts";
import { runId } from "../../core/thread.ts";
import { audit } from "../audit/record.ts";
import { use } from "../gate/brakes.ts";
import { notice, toOutbox, type ThreadLetter } from "../mail/letters.ts";
import type { WorkerParts } from "../parts.ts";
import { admit } from "./admit.ts";
import { briefing } from "./briefing.ts";
import type { Voice } from "./voice.ts";
import type { ThreadWriter } from "./writer.ts";

export type RequestLetter = Extract<ThreadLetter, { kind: "request" }>;

/** The requests that wait in a thread's inbox, in the order they were written. */
export function waitingRequests({ hold }: ThreadWriter): RequestLetter[] {
  return hold.letters
    .filter((letter) => letter.kind === "request")
    .sort((a, b) => a.request.at - b.request.at);
}

/** Turns a request into a run, or tells its requester why not. */
export async function beginRun(
  parts: WorkerParts,
  writer: ThreadWriter,
  voice: Voice,
  letter: RequestLetter,
): Promise<void> {
  const { request } = letter;
  const { hold, thread } = writer;
  const id = runId(request);
  if (thread.runs.has(id)) return hold.take(letter);

  const admission = await admit(parts, request);
  const refusal = "refusal" in admission ? admission.refusal : await overLimit(parts, request);
  if (refusal || "refusal" in admission) {
    hold.take(letter);
    return hold.stage(...turnAway(parts, request, refusal ?? ""));
  }
  voice.progress({ id, request });
  const { agent, planner, author } = admission;
  const { remarks: earlier, files, changes } = await briefing(parts, thread, request, agent);
  hold.take(letter);
  hold.stage(...changes);
  const kept = { ...request, quoted: undefined, attached: undefined };
  writer.record(
    { id },
    {
      type: "request",
      v: 1,
      request: kept,
      agent: agent.name,
      planner: planner.name,
      author,
      earlier,
      files,
    },
  );
  if (changes.length > 0) await hold.flush();
}

export function turnAway({ secrets }: WorkerParts, request: Request, text: string): Change[] {
  const { requester, place, thread } = request;
  return [
    requester.kind === "person"
      ? notice(requester.id, place, text)
      : toOutbox(thread, { kind: "reply", place, requester, text }),
    audit(secrets, {
      type: "refused_request",
      actor: nameOf(requester),
      thread,
      detail: { channel: place.channel, reason: text },
    }),
  ];
}

async function overLimit({ policy, mail }: WorkerParts, request: Request): Promise<string | undefined> {
  const { person: rate } = policy.limits;
  // An admin must always be able to say `pause`.
  if (!rate || request.requester.kind !== "person" || policy.admins.includes(request.requester.id))
    return undefined;
  const { guard, changes, limit } = use(`person:${request.requester.id}`, rate, runId(request));
  return (
    (await mail.commit([guard], changes)) &&
    `You have reached the limit of requests, ${limit}. Try again later.`
  );
}
