import { whyRefused } from "../../core/directory.ts";
import { orProblem, Problem } from "../../core/errors.ts";
import type { Change, Consumer } from "../../storage/index.ts";
import type { Offer } from "../../core/thread.ts";
import { toOutbox } from "../../engine/index.ts";
import { check } from "./checks.ts";
import { DAY_MS, MarketData } from "./market-data.ts";
import { describe, nextCheck } from "./timing.ts";
import { removing, saving, watchMailbox, watchRecord, type Watch, type WatchDeps } from "./watch.ts";

function notifyOwner({ id, place, owner }: Watch, text: string, offers: Offer[] = []): Change {
  return toOutbox(`watch:${id}`, {
    kind: "reply",
    place,
    requester: { kind: "person", id: owner },
    text,
    offers: [...offers, { label: "Stop watching", command: `unwatch ${id}` }],
  });
}

/** A single failure is not reported. A lasting one is reported once a day. */
function afterFailure(deps: WatchDeps, watch: Watch, { message }: Problem): Change[] {
  const trouble = { text: message, times: (watch.trouble?.times ?? 0) + 1 };
  if (trouble.times < 2 || Date.now() - (watch.troubleToldAt ?? 0) < DAY_MS)
    return [saving({ ...watch, trouble })];
  return [
    saving({ ...watch, trouble, troubleToldAt: Date.now() }),
    notifyOwner(
      watch,
      `This watch cannot look just now: ${describe(watch.wish, deps.settings)}.\n\n${message}`,
    ),
  ];
}

/** Whether a person may still use the bot. */
async function isWelcome({ directory, policy, agents }: WatchDeps, user: string): Promise<boolean> {
  const named = [...policy.guests, ...agents.flatMap(({ dm }) => (Array.isArray(dm) ? dm : []))];
  return !whyRefused(await directory.person(user), named);
}

async function runCheck(deps: WatchDeps, watch: Watch): Promise<Change[]> {
  if (!(await isWelcome(deps, watch.owner))) return removing(watch);
  const checked = await orProblem(
    check(watch.wish, watch.memory, new MarketData(deps, watch, `watch:${watch.id}`)),
  );
  if (checked instanceof Problem) return afterFailure(deps, watch, checked);
  const { reported, news, offers } = checked;
  return [
    saving({ ...watch, memory: reported, trouble: undefined }),
    ...(news ? [notifyOwner(watch, news, offers)] : []),
  ];
}

/** A notification is committed together with the record that it was reported, so it is sent once. */
export function watchConsumer(deps: WatchDeps): Consumer {
  return watchMailbox.consumer(async (lease) => {
    for (const message of lease.messages) lease.take(message);
    const { value: watch, unchanged } = await deps.store.read(watchRecord(lease.id));
    if (!watch || watch.dueAt > Date.now()) return watch?.dueAt;

    const dueAt = nextCheck(watch.wish, deps.settings, Date.now());
    // The guard keeps a watch that is removed during the check from being stored again.
    await lease.commit([unchanged], await runCheck(deps, { ...watch, dueAt }));
    lease.resetAttempts();
    return dueAt;
  });
}
