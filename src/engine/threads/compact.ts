import { isObject } from "../../core/json.ts";
import type { Step, ThreadEvent } from "../../core/thread.ts";
import type { Lease } from "../../storage/index.ts";
import type { ThreadMessage } from "../mailboxes.ts";
import { sourcesToCarry } from "../origins/conversation.ts";
import { keepErasable, keysIn } from "./erase.ts";
import { fold, threadLog, type Folded } from "./thread-cache.ts";

const LONGEST_LOG = 16_000_000;
const QUIET_MS = 3_600_000;
/** Few enough that the next trim is far off, and that a model can summarise them in one call. */
const KEPT = { runs: 50, characters: LONGEST_LOG / 4 };

/**
 * A thread that is always in use, as a person's direct messages are, would never expire. So between runs it is
 * trimmed to its newest runs: once it is too large, or at the first lull after it has outlived the retention.
 */
export async function compactIfNeeded(
  folded: Folded,
  lease: Lease<ThreadMessage>,
  retention: number,
): Promise<Folded> {
  const { id, events, open } = folded.thread;
  const now = Date.now();
  const idle = now - (events.at(-1)?.at ?? now);
  const isOld = now - (events[0]?.at ?? now) > retention && idle > QUIET_MS;
  if (open.size > 0 || !(isOld || folded.characters > LONGEST_LOG)) return folded;

  const log = threadLog(id);
  const runs = newestRuns(events, now - retention);
  const newest = eventsOf(runs, events);
  const last = newest.findLast(({ type }) => type === "request");
  const carried = sourcesToCarry(folded.thread);
  const kept = newest.map((event) =>
    log.append(event === last && event.type === "request" ? { ...event, carried } : event),
  );
  // These are left to expire: a file may still have to be posted, and a card may still ask about an unknown outcome.
  const erasable = keepErasable(
    { retention },
    id,
    events.filter(({ run }) => !runs.has(run)).flatMap(keysIn),
  );
  await lease.commit(
    [],
    [...erasable, log.delete(), ...kept.map(({ change }) => change), log.expire(retention - idle)],
  );
  const entries = kept.map(({ entry }) => entry);
  return fold(id, entries);
}

/** The ids of the runs to keep: the last to have been active, of those that were active after `since`. */
function newestRuns(events: ThreadEvent[], since: number): Set<string> {
  const sizes = new Map<string, number>();
  for (const event of events.toReversed()) {
    if (event.at > since || sizes.has(event.run))
      sizes.set(event.run, (sizes.get(event.run) ?? 0) + JSON.stringify(event).length);
  }
  let room = KEPT.characters;
  const fitting = [...sizes].slice(0, KEPT.runs).filter(([, size]) => size <= room && (room -= size) >= 0);
  return new Set(fitting.map(([run]) => run));
}

/** A log of only these runs. A step's `seen` is a position in the log, so it moves with the entries. */
function eventsOf(runs: Set<string>, events: ThreadEvent[]): ThreadEvent[] {
  const kept: ThreadEvent[] = [];
  const positions: number[] = [];
  for (const event of events) {
    positions.push(kept.length);
    if (!runs.has(event.run)) continue;
    kept.push(
      event.type === "step"
        ? { ...event, step: withoutSummary(event.step), seen: positions[event.seen] ?? 0 }
        : event,
    );
  }
  return kept;
}

/** A summary repeats the runs before it, and must not outlive them. */
function withoutSummary(step: Step): Step {
  if (!isObject(step.memo)) return step;
  const { summary: _dropped, ...memo } = step.memo;
  return { ...step, memo };
}
