import { Problem } from "../../core/errors.ts";
import type { Change } from "../../core/store.ts";
import type { Offer } from "../../core/thread.ts";
import { type Hold, toOutbox } from "../../engine/index.ts";
import { check } from "./checks.ts";
import { attempt, DAY_MS, Lookout } from "./lookout.ts";
import { describe, nextCheck } from "./timing.ts";
import { keyOf, removing, saving, WATCH_DESK, type Watch, type WatchParts } from "./watch.ts";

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
function afterFailure(parts: WatchParts, watch: Watch, { message }: Problem): Change[] {
  const trouble = { text: message, times: (watch.trouble?.times ?? 0) + 1 };
  if (trouble.times < 2 || Date.now() - (watch.troubleToldAt ?? 0) < DAY_MS)
    return [saving({ ...watch, trouble })];
  return [
    saving({ ...watch, trouble, troubleToldAt: Date.now() }),
    telling(watch, `This watch cannot look just now: ${describe(watch.wish, parts.settings)}.\n\n${message}`),
  ];
}

async function look(parts: WatchParts, watch: Watch): Promise<Change[]> {
  if (!(await parts.isWelcome(watch.owner))) return removing(watch);
  const checked = await attempt(check(watch.wish, watch.memory, new Lookout(parts, watch, keyOf(watch.id))));
  if (checked instanceof Problem) return afterFailure(parts, watch, checked);
  const { memory, news, offers } = checked;
  return [saving({ ...watch, memory, trouble: undefined }), ...(news ? [telling(watch, news, offers)] : [])];
}

/** Each watch is a mailbox that wakes itself. News is stored in one step with the memory of it, so it is told once. */
export function watchDesk(parts: WatchParts): (hold: Hold<never>) => Promise<number | undefined> {
  return async (hold) => {
    // A letter only starts the clock.
    for (const letter of hold.letters) hold.take(letter);
    const key = keyOf(hold.id.slice(WATCH_DESK.length + 1));
    const value = await parts.store.get(key);
    if (!value) return undefined;
    const watch = JSON.parse(value) as Watch;
    if (watch.dueAt > Date.now()) return watch.dueAt;

    const dueAt = nextCheck(watch.wish, parts.settings, Date.now());
    const changes = await look(parts, { ...watch, dueAt });
    // It may have been removed meanwhile.
    await hold.commit([{ is: "record", key, value }], changes);
    hold.advance();
    return dueAt;
  };
}
