import { messageOf } from "../../core/errors.ts";
import { nameOf, type Remark, type Request } from "../../core/request.ts";
import type { Change } from "../../core/store.ts";
import { runId } from "../../core/thread.ts";
import { audit } from "../audit/record.ts";
import { use } from "../gate/brakes.ts";
import { notice, toOutbox, type ThreadLetter } from "../mail/letters.ts";
import type { WorkerParts } from "../parts.ts";
import { admit } from "./admit.ts";
import type { Voice } from "./voice.ts";
import type { ThreadWriter } from "./writer.ts";

const CATCH_UP_MS = 10_000;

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
  const [talk, names] = await Promise.all([
    request.catchUp ? catchUp(parts, writer, request) : [],
    namesIn(parts, request),
  ]);
  const earlier = [...talk, ...names, ...(request.quoted ?? [])];
  const { agent, planner, author } = admission;
  hold.take(letter);
  writer.record(
    { id },
    {
      type: "request",
      v: 1,
      request: { ...request, quoted: undefined },
      agent: agent.name,
      planner: planner.name,
      author,
      earlier,
    },
  );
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

async function catchUp(
  { outlet, logger }: WorkerParts,
  { thread }: ThreadWriter,
  request: Request,
): Promise<Remark[]> {
  const known = new Set(
    thread.events.flatMap((event) =>
      event.type === "request" ? [event.request.id, ...event.earlier.map(({ id }) => id)] : [],
    ),
  );
  try {
    const remarks = await outlet.earlier(request, {
      own: known.size === 0,
      signal: AbortSignal.timeout(CATCH_UP_MS),
    });
    return remarks.filter(({ id }) => !known.has(id));
  } catch (error) {
    logger.warn({ thread: thread.id, cause: messageOf(error) }, "could not read the thread");
    const text = `The earlier messages in this thread could not be read (${messageOf(error)}). Say so if they matter.`;
    return [{ id: `${request.id}:unread`, author: "Countersign", trusted: true, text }];
  }
}

/** People are mentioned by id, which says nothing to a model. */
async function namesIn({ directory }: WorkerParts, { text }: Request): Promise<Remark[]> {
  const ids = [...new Set(text.match(/(?<=@)[UW][A-Z0-9]{3,20}\b/g))].slice(0, 10);
  const people = await Promise.all(ids.map((id) => directory.person(id)));
  return people.map(({ id, name }) => ({
    id: `name:${id}`,
    author: "the directory",
    trusted: true,
    text: `@${id} is ${name}.`,
  }));
}
