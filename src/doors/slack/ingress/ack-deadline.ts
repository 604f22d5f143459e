import { Problem } from "../../../core/errors.ts";
import { simpleMessage } from "../blocks.ts";
import type { Door } from "../door.ts";
import { respond } from "../replies/send-privately.ts";

/** Slack waits three seconds for an ack. */
const DEADLINE_MS = 2500;

/** Fails if something is not stored in time to be acknowledged, so that Slack sends it again or shows an error. */
export async function withinAckDeadline<T>(work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_resolve, reject) => {
    timer = setTimeout(
      () => reject(new Problem("too_slow", "Redis did not answer in time, so Slack got no ack.")),
      DEADLINE_MS,
    );
  });
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
  }
}

/**
 * For clicks and commands, which Slack never sends again. A person who sees an error repeats the action, so the
 * first one must not also take effect after an outage. It is refused while Redis is down; if it is only slow, they are told.
 */
export async function failFast<T>(
  door: Door,
  responseUrl: string | undefined,
  work: () => Promise<T>,
): Promise<T> {
  const tell = (text: string): void => void (responseUrl && respond(responseUrl, simpleMessage(text)));
  if (!door.storeIsUp()) {
    tell("I cannot reach Redis, so that did nothing. Try again in a moment.");
    throw new Problem("redis_down", "Redis is down, so Slack got no ack.");
  }
  return withinAckDeadline(work()).catch((error: unknown) => {
    if (error instanceof Problem && error.code === "too_slow")
      tell("That is taking long, and may still go through. Wait before you repeat it.");
    throw error;
  });
}
