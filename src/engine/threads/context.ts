import { messageOf } from "../../core/errors.ts";
import { isText, type StoredFile } from "../../core/files.ts";
import { MEDIA_TYPES } from "../../core/model.ts";
import type { Agent } from "../../core/planner.ts";
import type { Attached, Remark, Request } from "../../core/request.ts";
import { storeFile, type Change } from "../../storage/index.ts";
import { runId, type Thread } from "../../core/thread.ts";
import type { WorkerDeps } from "../deps.ts";

const TIMEOUT_MS = 20_000;

/** With base64's third on top, these keep a model's request under 20 MB. */
const FILES = { count: 10, allBytes: 12_000_000, textBytes: 1_000_000 };

export interface RunContext {
  remarks: Remark[];
  files?: StoredFile[];
  /** They store the files. */
  changes: Change[];
}

/** Gathers all that a run should know besides its request. */
export async function gatherContext(
  deps: WorkerDeps,
  thread: Thread,
  request: Request,
  agent: Agent,
): Promise<RunContext> {
  const [attached, ...remarks] = await Promise.all([
    fetchFiles(deps, request),
    request.catchUp ? catchUp(deps, thread, request) : [],
    namesIn(deps, request),
    ...deps.contextProviders.map((provide) => provide(request, { agent, thread })),
  ]);
  return { ...attached, remarks: [...remarks.flat(), ...(request.quoted ?? []), ...attached.remarks] };
}

async function fetchFiles({ outlet }: WorkerDeps, request: Request): Promise<RunContext> {
  const fetched: RunContext = { remarks: [], changes: [] };
  let room = FILES.allBytes;
  for (const [index, attached] of (request.attached ?? []).entries()) {
    const key = `file:${runId(request)}-${index}`;
    const data =
      whyUnread(attached, index, room) ??
      (await outlet.download(attached, AbortSignal.timeout(TIMEOUT_MS)).catch(messageOf));
    if (typeof data === "string") {
      const text = `The attached file ${attached.name} was not read: ${data}. Tell the requester.`;
      fetched.remarks.push({ id: key, author: "Countersign", trusted: true, text });
      continue;
    }
    const { file, change } = storeFile(key, { ...attached, data });
    (fetched.files ??= []).push(file);
    fetched.changes.push(change);
    room -= data.length;
  }
  return fetched;
}

function whyUnread({ mimeType, bytes }: Attached, index: number, room: number): string | undefined {
  if (!isText(mimeType) && !MEDIA_TYPES.includes(mimeType))
    return "only text, PDF, PNG, JPEG and WebP files can be";
  if (isText(mimeType) && bytes > FILES.textBytes) return "a text file may be 1 MB at most";
  return index >= FILES.count || bytes > room
    ? "one message may bring 10 files and 12 MB at most"
    : undefined;
}

async function catchUp({ outlet, logger }: WorkerDeps, thread: Thread, request: Request): Promise<Remark[]> {
  const known = new Set(
    thread.events.flatMap((event) =>
      event.type === "request" ? [event.request.id, ...event.earlier.map(({ id }) => id)] : [],
    ),
  );
  try {
    const remarks = await outlet.earlier(request, {
      own: known.size === 0,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    return remarks.filter(({ id }) => !known.has(id));
  } catch (error) {
    logger.warn({ thread: thread.id, cause: messageOf(error) }, "could not read the thread");
    const text = `The earlier messages in this thread could not be read (${messageOf(error)}). Say so if they matter.`;
    return [{ id: `${request.id}:unread`, author: "Countersign", trusted: true, text }];
  }
}

/** People are mentioned by id, which says nothing to a model. */
async function namesIn({ directory }: WorkerDeps, { text }: Request): Promise<Remark[]> {
  const ids = [...new Set(directory.ids.mentionedIn(text))].slice(0, 10);
  const people = await Promise.all(ids.map((id) => directory.person(id)));
  return people.map(({ id, name }) => ({
    id: `name:${id}`,
    author: "the directory",
    trusted: true,
    text: `@${id} is ${name}.`,
  }));
}
