import { LRUCache } from "lru-cache";
import { Refusal } from "../refusal.ts";
import type { Clock } from "./clock.ts";
import { newSecret } from "./identity.ts";

interface Terms {
  lifeMs: number;
  uses: number;
  errors: { unknown: string; expired: string; usedUp: string };
}

export const TRIGGER_TERMS: Terms = {
  lifeMs: 3000,
  uses: 1,
  errors: { unknown: "invalid_trigger_id", expired: "expired_trigger_id", usedUp: "exchanged_trigger_id" },
};

export const RESPONSE_URL_TERMS: Terms = {
  lifeMs: 30 * 60_000,
  uses: 5,
  errors: { unknown: "invalid_token", expired: "expired_url", usedUp: "used_url" },
};

/** Secrets that Slack hands to an app for a short while and a few uses. */
export class Tickets<Value> {
  readonly #issued = new LRUCache<string, { value: Value; expiresAt: number; usesLeft: number }>({
    max: 20_000,
  });
  readonly #clock: Clock;
  readonly #terms: Terms;

  constructor(clock: Clock, terms: Terms) {
    this.#clock = clock;
    this.#terms = terms;
  }

  issue(value: Value): string {
    const id = newSecret();
    this.#issued.set(id, {
      value,
      expiresAt: this.#clock.now() + this.#terms.lifeMs,
      usesLeft: this.#terms.uses,
    });
    return id;
  }

  /** A use counts only if `act` succeeds. */
  redeem<Result>(id: string, act: (value: Value) => Result): Result {
    const ticket = this.#issued.get(id);
    if (!ticket) throw new Refusal(this.#terms.errors.unknown);
    if (ticket.usesLeft === 0) throw new Refusal(this.#terms.errors.usedUp);
    if (this.#clock.now() > ticket.expiresAt) throw new Refusal(this.#terms.errors.expired);
    const result = act(ticket.value);
    ticket.usesLeft--;
    return result;
  }
}
