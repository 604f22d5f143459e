import type { Outlet } from "../core/outlet.ts";
import type { Lease } from "../storage/index.ts";
import { toOutbox, type OutboxMessage } from "./mailboxes.ts";

/** How long a post that is under way at shutdown gets to finish. Cutting it short is safe, only slower. */
const GRACE_MS = 2000;

/** The handler of an outbox lane. */
export async function deliverMessages(outlet: Outlet, lease: Lease<OutboxMessage>): Promise<undefined> {
  const overdue = new AbortController();
  const startGrace = (): void => void setTimeout(() => overdue.abort(), GRACE_MS).unref();
  lease.ending.addEventListener("abort", startGrace);
  try {
    await deliverInOrder(outlet, lease, overdue.signal);
  } finally {
    // A busy lane is handled many times under one lease.
    lease.ending.removeEventListener("abort", startGrace);
  }
}

/** Each message is removed before the next starts, so after a crash only the first can have been sent already. */
async function deliverInOrder(
  outlet: Outlet,
  lease: Lease<OutboxMessage>,
  signal: AbortSignal,
): Promise<void> {
  // Cards and views are drawn from the present state, so of several plain redraws only the last has anything to do.
  const redraws = lease.messages.filter(
    ({ delivery }) =>
      (delivery.kind === "redraw" && !delivery.anew) || (delivery.kind === "views" && !delivery.only),
  );
  for (const message of redraws.slice(0, -1)) lease.take(message);

  for (const [index, message] of lease.messages.entries()) {
    if (index > 0) await lease.flush();
    await lease.confirm();
    if (lease.ending.aborted) return;
    const { id, since, delivery } = message;
    lease.compensations.length = 0;
    await outlet.deliver(delivery, {
      id,
      since,
      repeat: lease.attempt > 1,
      signal,
      confirm: () => lease.confirm(),
      ifTakenOver: (repair) => lease.compensations.push(toOutbox(lease.id, repair)),
    });
    lease.take(message);
    lease.resetAttempts();
  }
}
