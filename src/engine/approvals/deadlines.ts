import type { Approval } from "../../core/approval.ts";

/** Applies the expiry, reminder and escalations that are due. Returns the same object if none is. */
export function applyDeadlines(approval: Approval, now: number): Approval {
  if (!deadlinesOf(approval).some((deadline) => deadline <= now)) return approval;
  if (approval.expiresAt !== undefined && approval.expiresAt <= now)
    return { ...approval, status: "expired" };
  const passed = (after: number | undefined): boolean =>
    after !== undefined && approval.createdAt + after <= now;
  return {
    ...approval,
    reminded: approval.needs.some((need) => passed(need.remindAfter)),
    needs: approval.needs.map((need) => (passed(need.escalate?.after) ? { ...need, escalated: true } : need)),
  };
}

export function expiryOf(createdAt: number, needs: Approval["needs"]): number | undefined {
  const lifetime = Math.min(...needs.map((need) => need.expires ?? Infinity));
  return lifetime === Infinity ? undefined : createdAt + lifetime;
}

export function nextDeadline(approvals: readonly Approval[]): number | undefined {
  const deadlines = approvals.flatMap(deadlinesOf);
  return deadlines.length > 0 ? Math.min(...deadlines) : undefined;
}

function deadlinesOf({ status, createdAt, expiresAt, needs, reminded }: Approval): number[] {
  if (status !== "pending") return [];
  const delays = needs.flatMap((need) => [
    reminded ? undefined : need.remindAfter,
    need.escalated ? undefined : need.escalate?.after,
  ]);
  return [expiresAt, ...delays.map((delay) => delay && createdAt + delay)].filter(
    (time) => time !== undefined,
  );
}
