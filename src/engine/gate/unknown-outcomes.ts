import type { Approval } from "../../core/approval.ts";
import { digest } from "../../core/ids.ts";
import { defineText, type Change, type Commit, type Guard, type Store } from "../../storage/index.ts";
import type { Judged } from "./judge.ts";

/**
 * When a write's outcome became unknown, by its fingerprint. While this exists, the same call asks in every thread.
 * It is kept until a person approves the call anew, or for the retention after a person has said what they found.
 */
const unknownSince = defineText({ key: (fingerprint: string) => `doubt:${fingerprint}`, ttl: "forever" });

/** The approval whose card asks about that outcome. Format 1 did not store it. */
const askedOn = defineText({ key: (fingerprint: string) => `doubt-card:${fingerprint}`, ttl: "forever" });

interface UnknownOutcome {
  since?: number;
  unchanged: Guard[];
  /** For the start of a call that was approved anew. */
  clear: Change[];
}

export function markUnknown(fingerprint: string, approval: string): Change[] {
  return [unknownSince(fingerprint).put(String(Date.now())), askedOn(fingerprint).put(approval)];
}

/** Starts the marker's retention, unless it now stands for a later sending of the same call. */
export async function markAnswered(store: Store, { id, fingerprint }: Approval): Promise<Commit> {
  const { value: latest = id, unchanged } = await store.read(askedOn(fingerprint));
  const records = latest === id ? [unknownSince(fingerprint), askedOn(fingerprint)] : [];
  return { guards: [unchanged], changes: records.map((record) => record.expire("retention")) };
}

/** Whether the same call was sent before and its outcome is unknown. `assumeNone` leaves that to the guards. */
export async function unknownOutcomeOf(
  store: Store,
  { tool, args, fingerprint }: Judged,
  { assumeNone = false } = {},
): Promise<UnknownOutcome> {
  if (tool.readOnly) return { unchanged: [], clear: [] };
  // In format 1, the fingerprint of a personal account's write does not say whose it was.
  const records = (tool.owner ? [fingerprint, digest([tool.name, args])] : [fingerprint]).map(unknownSince);
  const times = assumeNone ? [] : await store.getMany(records);
  const found = records.filter((_, at) => times[at] !== undefined);
  return {
    since: found.length > 0 ? Math.max(...times.map((time) => Number(time ?? 0))) : undefined,
    unchanged: records.map((record, at) => (times[at] ? record.is(times[at]) : record.isAbsent())),
    clear: found.length > 0 ? [...found, askedOn(fingerprint)].map((record) => record.delete()) : [],
  };
}
