import type { EngineEvent } from "../core/engine-event.ts";
import type { Change } from "../storage/index.ts";

const events = new WeakMap<Change, EngineEvent>();

/** Observers are told of `event` if `change` is committed. */
export function withEvent(change: Change, event: EngineEvent): Change {
  events.set(change, event);
  return change;
}

export function eventsIn(changes: readonly Change[]): EngineEvent[] {
  return changes.flatMap((change) => events.get(change) ?? []);
}
