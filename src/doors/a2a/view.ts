import { Artifact, Message, Task, TaskState } from "@a2a-js/sdk";
import type { Run, Step, Thread } from "../../core/thread.ts";
import { unaskedNote } from "../../core/unasked.ts";
import { readFile } from "../../storage/index.ts";
import type { ClientDeps } from "../clients/client.ts";
import { waitingReason } from "../clients/follow.ts";
import type { TaskRecord } from "./records.ts";

export function hasEnded({ status }: Task): boolean {
  return status?.state !== TaskState.TASK_STATE_SUBMITTED && status?.state !== TaskState.TASK_STATE_WORKING;
}

/**
 * A task as its thread has it now, without its answer. One that waits for approval is still working: "input
 * required" would ask the client for something that it cannot give.
 */
export function summaryOf(deps: ClientDeps, record: TaskRecord, thread: Thread): Task {
  const { id, contextId, messageId } = record;
  const run = thread.runs.get(id);
  const at = thread.events.findLast((event) => event.run === id)?.at ?? record.at;
  const message = (messageId: string, role: string, text: string): object => ({
    messageId,
    role,
    contextId,
    taskId: id,
    parts: [{ text: deps.secrets.maskConfiguredSecrets(text) }],
  });

  const [state, note] = run ? stateOf(run, thread) : ["SUBMITTED"];

  const task = Task.fromJSON({
    id,
    contextId,
    status: {
      state: `TASK_STATE_${state}`,
      message: note ? message(`${id}-${at}`, "ROLE_AGENT", note) : undefined,
      timestamp: new Date(at).toISOString(),
    },
  });
  if (run) task.history.push(Message.fromJSON(message(messageId, "ROLE_USER", run.request.text)));
  return task;
}

function stateOf(run: Run, { open }: Thread): [state: string, note?: string] {
  const answer = run.steps.at(-1);
  if (!answer || open.has(run)) return ["WORKING", waitingReason(run)];
  if (!answer.failed && !run.stopped) return ["COMPLETED"];
  return [run.stopped ? "CANCELED" : "FAILED", [answer.text, unaskedNote(run)].filter(Boolean).join("\n\n")];
}

export async function viewOf(deps: ClientDeps, record: TaskRecord, thread: Thread): Promise<Task> {
  const task = summaryOf(deps, record, thread);
  const run = thread.runs.get(record.id);
  const answer = run?.steps.at(-1);
  if (answer && task.status?.state === TaskState.TASK_STATE_COMPLETED)
    task.artifacts.push(await artifactOf(deps, record.id, answer, unaskedNote(run)));
  return task;
}

async function artifactOf(
  { store, secrets }: ClientDeps,
  task: string,
  answer: Step,
  unasked?: string,
): Promise<Artifact> {
  const { text = "", exhibits = [], files = [] } = answer;
  const attached = files.map(async (file) => {
    const raw = (await readFile(store, file))?.toString("base64");
    return raw === undefined ? [] : [{ raw, filename: file.name, mediaType: file.mimeType }];
  });
  return Artifact.fromJSON({
    artifactId: `${task}-answer`,
    name: "answer",
    parts: [
      { text: secrets.maskConfiguredSecrets(text), mediaType: "text/markdown" },
      ...(unasked ? [{ text: unasked, mediaType: "text/markdown" }] : []),
      ...exhibits.map((data) => ({ data, mediaType: "application/json" })),
      ...(await Promise.all(attached)).flat(),
    ],
  });
}
