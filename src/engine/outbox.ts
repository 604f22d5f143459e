import type { Outlet } from "../core/outlet.ts";
import type { Hold } from "./mail/hold.ts";
import { toOutbox, type OutLetter } from "./mail/letters.ts";

/** How long a post that is under way at shutdown gets to finish. Cutting it short is safe, only slower. */
const GRACE_MS = 2000;

/** Delivers a lane's letters in order. Each is struck off before the next starts, so only the first is ever in doubt. */
export async function deliverLetters(outlet: Outlet, hold: Hold<OutLetter>): Promise<undefined> {
  const overdue = new AbortController();
  hold.ending.addEventListener("abort", () => setTimeout(() => overdue.abort(), GRACE_MS).unref());
  // A card is drawn from its present state, so of several plain redraws only the last has anything to do.
  const redraws = hold.letters.filter(({ delivery }) => delivery.kind === "redraw" && !delivery.anew);
  for (const letter of redraws.slice(0, -1)) hold.take(letter);

  for (const [index, letter] of hold.letters.entries()) {
    if (index > 0) await hold.flush();
    await hold.confirm();
    if (hold.ending.aborted) return;
    const { id, since, delivery } = letter;
    hold.lastWords.length = 0;
    await outlet.deliver(delivery, {
      id,
      since,
      repeat: hold.attempt > 1,
      signal: overdue.signal,
      confirm: () => hold.confirm(),
      ifTakenOver: (repair) => hold.lastWords.push(toOutbox(hold.id, repair)),
    });
    hold.take(letter);
    hold.advance();
  }
}
