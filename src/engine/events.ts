import type { AuditRecord } from "../core/audit.ts";
import type { ThreadEvent } from "../core/thread.ts";
import type { Change } from "../storage/index.ts";

/** Something that this process has just committed. */
export type EngineEvent =
  | { kind: "logged"; thread: string; event: ThreadEvent }
  | { kind: "audited"; record: AuditRecord };

const events = new WeakMap<Change, EngineEvent>();

/** Observers are told of `event` if `change` is committed. */
export function withEvent(change: Change, event: EngineEvent): Change {
  events.set(change, event);
  return change;
}

export function eventsIn(changes: readonly Change[]): EngineEvent[] {
  return changes.flatMap((change) => events.get(change) ?? []);
}
