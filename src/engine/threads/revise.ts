import type { Remark } from "../../core/request.ts";
import { runId, type Run, type Thread } from "../../core/thread.ts";
import { clip } from "../../core/words.ts";
import { fetchFiles } from "../attachments/fetch-files.ts";
import type { WorkerDeps } from "../deps.ts";
import { notice, type Revision } from "../mailboxes.ts";
import { rejectRequest, waitingRequests } from "./intake.ts";
import type { ThreadWriter } from "./writer.ts";

const DELETED = "The message that asked for this was deleted, so I stopped.";
const LATE_FILES = "Your files reached me only after I had answered. Ask again, and I will read them.";

/** A message as the thread first read it: as the request of `run`, or as a `remark` that came before that request. */
type Original = { run: Run; remark?: Remark };

/** An edit waits until the request that it corrects has begun. */
export function isEarly(writer: ThreadWriter, { message, deleted }: Revision): boolean {
  return !deleted && waitingRequests(writer).some(({ request }) => request.id === message);
}

/**
 * Tells later model calls that a message has changed, and changes no call. A deletion also stops the message's run.
 * `interrupt` cancels what a run is doing.
 */
export async function applyRevision(
  deps: WorkerDeps,
  writer: ThreadWriter,
  revision: Revision,
  interrupt: (run: Run) => void,
): Promise<void> {
  const { thread } = writer;
  const { message, at, deleted, attached, quoted = [] } = revision;
  const waiting = waitingRequests(writer).find(({ request }) => request.id === message);
  if (waiting) return rejectRequest(deps, writer, waiting, DELETED, { silently: true });

  const original = originalOf(thread, message);
  if (!original) return;
  const { run, remark } = original;
  if (deleted && !remark && run.request.requester.kind === "person" && thread.open.has(run) && !run.stopped) {
    // Slack would put a reply to a deleted message at the top of the channel.
    const quiet = run.request.place.thread === run.request.place.message;
    writer.record(run, { type: "stopped", by: run.request.requester.id, why: DELETED, quiet });
    interrupt(run);
  }
  if (!remark && run.steps.some(({ unheard }) => unheard)) return;

  const { files, remarks, changes } = await fetchFiles(deps.outlet, thread, run.request, [
    { id: message, attached },
  ]);
  const change = describe(deps, thread, original, revision);
  const earlier = [...(change?.earlier ?? []), ...quoted, ...remarks];
  if (!change && !files && earlier.length === 0) return;
  writer.lease.stage(...changes);
  const text = change?.text ?? `More came with ${nameOf(original)}.`;
  writer.record(run, { type: "note", text, earlier, files, revises: change && { message, at, deleted } });
  if (!files) return;
  const { requester, place } = run.request;
  // The files belong to the question, so a model that has only begun on it starts again with them.
  if (run.steps.length === 0) interrupt(run);
  else if (!remark && !thread.open.has(run)) writer.lease.stage(notice(requester.id, place, LATE_FILES));
}

function originalOf({ runs, events }: Thread, message: string): Original | undefined {
  const own = runs.get(runId({ id: message }));
  if (own) return { run: own };
  for (const event of events) {
    const remark = event.type === "request" && event.earlier.find(({ id }) => id === message);
    const run = runs.get(event.run);
    if (remark && run) return { run, remark };
  }
  return undefined;
}

function nameOf({ run, remark }: Original): string {
  return remark ? "an earlier message" : `the request at ${new Date(run.request.at).toISOString()}`;
}

/** What to tell the model, unless the thread already knows this version of the message or a newer one. */
function describe(
  { secrets }: WorkerDeps,
  { events }: Thread,
  original: Original,
  { id, message, at, text, deleted }: Revision,
): { text: string; earlier: Remark[] } | undefined {
  const { run, remark } = original;
  const known = events.flatMap((event) =>
    event.type === "note" && event.revises?.message === message ? [event.revises.at] : [],
  );
  if (known.some((time) => time > at)) return undefined;
  if (deleted)
    return {
      text: `Its author has deleted ${nameOf(original)}. Do not act on it or repeat it.`,
      earlier: [],
    };
  if (text === undefined || (known.length === 0 && text === (remark ?? run.request).text)) return undefined;

  const { author, trusted } = remark ?? { author: run.request.requester.id, trusted: true };
  // Masked before it is cut, since half a secret is no longer recognised.
  const began = remark ? [`It began: ${clip(secrets.maskConfiguredSecrets(remark.text), 200)}`] : [];
  return {
    text: `Its author has edited ${nameOf(original)}. Go by the new words from now on. Calls that were made or are waiting have not changed.`,
    earlier: [{ id, author, trusted, text: [...began, `It now reads: ${text}`].join("\n") }],
  };
}
