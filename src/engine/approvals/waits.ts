import type { Approval } from "../../core/approval.ts";
import { defineIndex, type Change, type Store } from "../../storage/index.ts";

const KEPT_MS = 30 * 86_400_000;
const MOST_READ = 10_000;

/** By when each ended. A member is the approval's id, its fate, how long it waited, and its agent. */
const waits = defineIndex({ key: () => "approval-waits", ttl: KEPT_MS });

export interface Wait {
  agent: string;
  expired: boolean;
  ms: number;
}

/** Notes how long an approval waited, if this change is its approvers' decision or its expiry. */
export function countWait(
  before: Approval | undefined,
  { id, status, agent, createdAt }: Approval,
): Change[] {
  if (before?.status !== "pending" || !["approved", "denied", "expired"].includes(status)) return [];
  const now = Date.now();
  return [
    waits().removeBelow(now - KEPT_MS),
    waits().add([id, status, now - createdAt, agent].join(" "), now),
  ];
}

/** The latest waits that ended in the last 30 days. */
export async function recentWaits(store: Store): Promise<Wait[]> {
  const members = await store.members(waits(), { since: Date.now() - KEPT_MS, limit: MOST_READ });
  return members.map((member) => {
    const [, status, ms, agent = ""] = member.split(" ");
    return { agent, expired: status === "expired", ms: Number(ms) };
  });
}
