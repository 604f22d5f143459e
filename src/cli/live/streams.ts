import { Problem } from "../../core/errors.ts";
import { PROGRESS_BLOCK, ProgressMessage } from "../../doors/slack/replies/progress-message.ts";
import { Replies } from "../../doors/slack/replies/reply.ts";
import type { Checks } from "./checks.ts";
import type { TestThread } from "./test-thread.ts";

const TASK = "sample_task";
const ANSWER = "The stream has ended";
const EDIT = "edit of a stream";

export async function checkStreams(checks: Checks, thread: TestThread): Promise<void> {
  const plain = checks.run(
    "stream",
    (signal) => stream(thread, false, signal).then(() => "it started, grew and stopped"),
    "Where Slack allows no stream, the bot shows its progress in a post that it edits.",
  );
  let ts = "";
  const hasTasks = await checks.run(
    "task cards",
    async (signal) => {
      ts = await stream(thread, true, signal);
      return "accepted in a stream";
    },
    "If a plain stream works, turn on Agents in the app's settings. Guests cannot use such an app.",
  );
  await plain;
  if (!hasTasks) return checks.skip([EDIT], "because no stream had task cards");
  await checks.run(EDIT, async (signal) => {
    const shown = JSON.stringify((await thread.messages(signal)).find((message) => message.ts === ts) ?? {});
    if (shown.includes(ANSWER) && !shown.includes(TASK) && !shown.includes(PROGRESS_BLOCK))
      return "the answer replaced the task cards and the Stop button";
    throw new Problem(
      "stream_not_replaced",
      "Slack accepted the edit, but the message does not hold the answer alone. Send the report below with a bug report.",
    );
  });
}

/** Shows progress and then answers in its place, as a run does. Returns the message's timestamp. */
function stream(thread: TestThread, withTask: boolean, signal: AbortSignal): Promise<string> {
  const { id, place } = thread;
  const requester = { kind: "person", id: thread.person } as const;
  return thread.strictly(async (door) => {
    const request = { id, thread: id, requester, place, text: "", at: Date.now() };
    const progress = new ProgressMessage(door, request, { run: id, worker: id, holdsLease: () => true });
    try {
      progress.draft("This text ");
      if (withTask) progress.call(id, TASK, "running");
      await door.api.accepted("chat.startStream", signal);
      progress.draft("This text grows. ");
      if (withTask) progress.call(id, TASK, "done");
      await door.api.accepted("chat.appendStream", signal);
    } finally {
      await progress.end();
    }
    const replaces = await progress.end();
    const reply = { kind: "reply", place, requester, text: ANSWER, replaces } as const;
    await new Replies(door).deliver(reply, thread.attempt(signal));
    await door.api.accepted("chat.update", signal);
    return replaces?.ts ?? "";
  });
}
