import type { Json } from "../../core/json.ts";
import type { Change, Store } from "../../storage/index.ts";
import type { Engine } from "../../engine/index.ts";

/** What a schedule asks for. It travels with each job, so any process can fire one that its own config lacks. */
export type Errand = {
  channel: string;
  agent?: string;
  owner?: string;
  text: string;
  planner?: string;
  input?: Json;
};

export interface ScheduleDeps {
  engine: Engine;
  store: Store;
}

/** `told`: the channel knows that this run holds up the next. */
type LastRun = { thread: string; told?: boolean };

const keyOf = (name: string): string => `last-run:${name}`;

/** Starts a run of a schedule. Returns false if it was skipped, because the last one is still open. */
export async function startRun(
  { engine, store }: ScheduleDeps,
  name: string,
  { channel, owner, ...asked }: Errand,
  plannedAt: number,
): Promise<boolean> {
  // Named by its planned time, a job that is run again after a crash makes no second request.
  const id = `schedule:${name}:${plannedAt}`;
  const requester = { kind: "schedule", id: name, owner } as const;
  const place = { channel };
  const remember = (run: LastRun): Change[] => [{ do: "put", key: keyOf(name), value: JSON.stringify(run) }];

  const last = JSON.parse((await store.get(keyOf(name))) ?? "null") as LastRun | null;
  if (!last || last.thread === id || !(await engine.isBusy(last.thread))) {
    await engine.submit(
      { ...asked, id, thread: id, requester, place, at: plannedAt },
      remember({ thread: id }),
    );
    return true;
  }
  if (!last.told) {
    const text = `The schedule \`${name}\` was skipped, because its last run is still open. It is skipped until that run ends: if it has a card, approve or deny it.`;
    await engine.send(id, { kind: "reply", place, requester, text }, remember({ ...last, told: true }));
  }
  return false;
}

export async function forgetRuns({ store }: ScheduleDeps, name: string): Promise<void> {
  await store.commit([], [{ do: "delete", key: keyOf(name) }]);
}
