import { TaskState, type ListTasksRequest, type ListTasksResponse, type Task } from "@a2a-js/sdk";
import { RequestMalformedError } from "@a2a-js/sdk/errors";
import type { Tasks } from "./tasks.ts";

const PAGE = { usual: 50, most: 100 };

/** A page's token is the id of its first task, so tasks that begin meanwhile shift nothing. */
export async function listTasks(tasks: Tasks, query: ListTasksRequest): Promise<ListTasksResponse> {
  const { contextId, status, statusTimestampAfter: after, pageToken, pageSize = PAGE.usual } = query;
  const since = after ? Date.parse(after) : 0;
  if (!Number.isInteger(pageSize) || pageSize < 1 || pageSize > PAGE.most)
    throw new RequestMalformedError(`\`pageSize\` must be from 1 to ${PAGE.most}.`);
  if (Number.isNaN(since)) throw new RequestMalformedError("`statusTimestampAfter` must be in ISO 8601.");
  if (status === TaskState.UNRECOGNIZED)
    throw new RequestMalformedError("`status` must be a state such as TASK_STATE_WORKING.");

  const records = (await tasks.recent()).filter((record) => !contextId || record.contextId === contextId);
  const start = pageToken ? records.findIndex(({ id }) => id === pageToken) : 0;
  if (start < 0) throw new RequestMalformedError("That `pageToken` is not known. List from the start.");

  const matches = ({ status: now }: Task): boolean =>
    (!status || now?.state === status) && Date.parse(now?.timestamp ?? "") >= since;
  const page: ListTasksResponse = { tasks: [], nextPageToken: "", pageSize, totalSize: 0 };
  for (const [index, record] of records.entries()) {
    // A thread is read only if a filter or the page needs it.
    const isNeeded = status || after || (index >= start && !page.nextPageToken);
    if (isNeeded && !(await tasks.isKept(record))) continue;
    const task = status || after ? await tasks.view(record) : undefined;
    if (task && !matches(task)) continue;
    page.totalSize++;
    if (index < start) continue;
    if (page.tasks.length < pageSize) page.tasks.push(task ?? (await tasks.view(record)));
    else page.nextPageToken ||= record.id;
  }
  return page;
}
