import { messageOf } from "../../core/errors.ts";
import type { Earlier } from "../../core/outlet.ts";
import type { Remark, Request } from "../../core/request.ts";
import type { Thread } from "../../core/thread.ts";
import { fetchFiles, type Fetched } from "../attachments/fetch-files.ts";
import type { WorkerDeps } from "../deps.ts";
import type { ThreadWriter } from "./writer.ts";

const TIMEOUT_MS = 20_000;

/** The keys of the records that `gatherContext` will read. */
export function contextReads({ contextProviders }: WorkerDeps, request: Request): string[] {
  return contextProviders.flatMap(({ reads }) => reads?.(request) ?? []).map(({ address }) => address.key);
}

/** Gathers all that a run should know besides its request. */
export async function gatherContext(
  deps: WorkerDeps,
  { thread, lease }: ThreadWriter,
  request: Request,
): Promise<Fetched> {
  const earlier = request.catchUp ? catchUp(deps, thread, request) : Promise.resolve([]);
  const [attached, ...remarks] = await Promise.all([
    earlier.then((messages) => fetchFiles(deps.outlet, thread, request, [request, ...messages.toReversed()])),
    earlier.then((messages) => messages.map(({ attached: _attached, ...remark }) => remark)),
    namesIn(deps, request),
    ...deps.contextProviders.map((provide) => provide(request, { thread, preloaded: lease.preloaded })),
  ]);
  return { ...attached, remarks: [...remarks.flat(), ...(request.quoted ?? []), ...attached.remarks] };
}

async function catchUp({ outlet, logger }: WorkerDeps, thread: Thread, request: Request): Promise<Earlier[]> {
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
