import { Problem } from "../../../core/errors.ts";

/** Slack waits three seconds for an ack. */
const DEADLINE_MS = 2500;

/** Fails if something is not stored in time to be acknowledged, so that Slack sends it again or shows an error. */
export async function inTime<T>(work: Promise<T>): Promise<T> {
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
