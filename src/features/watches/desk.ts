import { Problem } from "../../core/errors.ts";
import type { Change } from "../../storage/index.ts";
import type { Offer } from "../../core/thread.ts";
import { type Lease, toOutbox } from "../../engine/index.ts";
import { check } from "./checks.ts";
import { attempt, DAY_MS, Lookout } from "./lookout.ts";
import { describe, nextCheck } from "./timing.ts";
import { keyOf, removing, saving, WATCH_DESK, type Watch, type WatchDeps } from "./watch.ts";

function telling({ id, place, owner }: Watch, text: string, offers: Offer[] = []): Change {
  return toOutbox(keyOf(id), {
    kind: "reply",
    place,
    requester: { kind: "person", id: owner },
    text,
    offers: [...offers, { label: "Stop watching", command: `unwatch ${id}` }],
  });
}

/** A blip is not worth a message, and a lasting failure is worth one a day. */
function afterFailure(deps: WatchDeps, watch: Watch, { message }: Problem): Change[] {
  const trouble = { text: message, times: (watch.trouble?.times ?? 0) + 1 };
  if (trouble.times < 2 || Date.now() - (watch.troubleToldAt ?? 0) < DAY_MS)
    return [saving({ ...watch, trouble })];
  return [
    saving({ ...watch, trouble, troubleToldAt: Date.now() }),
    telling(watch, `This watch cannot look just now: ${describe(watch.wish, deps.settings)}.\n\n${message}`),
  ];
}

async function look(deps: WatchDeps, watch: Watch): Promise<Change[]> {
  if (!(await deps.isWelcome(watch.owner))) return removing(watch);
  const checked = await attempt(check(watch.wish, watch.memory, new Lookout(deps, watch, keyOf(watch.id))));
  if (checked instanceof Problem) return afterFailure(deps, watch, checked);
  const { memory, news, offers } = checked;
  return [saving({ ...watch, memory, trouble: undefined }), ...(news ? [telling(watch, news, offers)] : [])];
}

/** Each watch is a mailbox that wakes itself. News is stored in one step with the memory of it, so it is told once. */
export function watchDesk(deps: WatchDeps): (lease: Lease<never>) => Promise<number | undefined> {
  return async (lease) => {
    // A letter only starts the clock.
    for (const message of lease.messages) lease.take(message);
    const key = keyOf(lease.id.slice(WATCH_DESK.length + 1));
    const value = await deps.store.get(key);
    if (!value) return undefined;
    const watch = JSON.parse(value) as Watch;
    if (watch.dueAt > Date.now()) return watch.dueAt;

    const dueAt = nextCheck(watch.wish, deps.settings, Date.now());
    const changes = await look(deps, { ...watch, dueAt });
    // It may have been removed meanwhile.
    await lease.commit([{ is: "record", key, value }], changes);
    lease.resetAttempts();
    return dueAt;
  };
}
