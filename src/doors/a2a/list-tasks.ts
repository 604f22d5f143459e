import { TaskState, type ListTasksRequest, type ListTasksResponse, type Task } from "@a2a-js/sdk";
import { RequestMalformedError } from "@a2a-js/sdk/errors";
import type { ClientTasks } from "./client-tasks.ts";

const PAGE = { usual: 50, most: 100 };

/** The protocol puts the task that changed last first. */
const sortKeyOf = ({ id, status }: Task): string => `${status?.timestamp} ${id}`;

/** A page's token is the sort key of its first task, so tasks that begin or change meanwhile shift nothing. */
export async function listTasks(tasks: ClientTasks, query: ListTasksRequest): Promise<ListTasksResponse> {
  const { contextId, status, statusTimestampAfter: after, pageToken, pageSize = PAGE.usual } = query;
  const since = after ? Date.parse(after) : 0;
  if (!Number.isInteger(pageSize) || pageSize < 1 || pageSize > PAGE.most)
    throw new RequestMalformedError(`\`pageSize\` must be from 1 to ${PAGE.most}.`);
  if (Number.isNaN(since)) throw new RequestMalformedError("`statusTimestampAfter` must be in ISO 8601.");
  if (status === TaskState.UNRECOGNIZED)
    throw new RequestMalformedError("`status` must be a state such as TASK_STATE_WORKING.");
  if (pageToken && !/^\d{4}-\S+Z \S+$/.test(pageToken))
    throw new RequestMalformedError("That `pageToken` is not known. List from the start.");

  const matches = ({ status: now }: Task): boolean =>
    (!status || now?.state === status) && Date.parse(now?.timestamp ?? "") >= since;
  const all = (await tasks.recent(contextId))
    .filter(matches)
    .sort((a, b) => (sortKeyOf(a) < sortKeyOf(b) ? 1 : -1));
  const rest = all.filter((task) => !pageToken || sortKeyOf(task) <= pageToken);
  const [page, next] = [rest.slice(0, pageSize), rest[pageSize]];
  if (query.includeArtifacts)
    for (const [index, { id }] of page.entries()) page[index] = await tasks.view(await tasks.find(id));
  return { tasks: page, nextPageToken: next ? sortKeyOf(next) : "", pageSize, totalSize: all.length };
}
