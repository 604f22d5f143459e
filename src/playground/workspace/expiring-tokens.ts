import { LRUCache } from "lru-cache";
import { SlackError } from "../slack-error.ts";
import type { Clock } from "./clock.ts";
import { newSecret } from "./identity.ts";

interface TokenLimits {
  lifeMs: number;
  uses: number;
  errors: { unknown: string; expired: string; usedUp: string };
}

export const TRIGGER_LIMITS: TokenLimits = {
  lifeMs: 3000,
  uses: 1,
  errors: { unknown: "invalid_trigger_id", expired: "expired_trigger_id", usedUp: "exchanged_trigger_id" },
};

export const RESPONSE_URL_LIMITS: TokenLimits = {
  lifeMs: 30 * 60_000,
  uses: 5,
  errors: { unknown: "invalid_token", expired: "expired_url", usedUp: "used_url" },
};

/** Secrets that Slack hands to an app for a short while and a few uses. */
export class ExpiringTokens<Value> {
  readonly #issued = new LRUCache<string, { value: Value; expiresAt: number; usesLeft: number }>({
    max: 20_000,
  });
  readonly #clock: Clock;
  readonly #limits: TokenLimits;

  constructor(clock: Clock, limits: TokenLimits) {
    this.#clock = clock;
    this.#limits = limits;
  }

  issue(value: Value): string {
    const id = newSecret();
    this.#issued.set(id, {
      value,
      expiresAt: this.#clock.now() + this.#limits.lifeMs,
      usesLeft: this.#limits.uses,
    });
    return id;
  }

  /** A use counts only if `act` succeeds. */
  redeem<Result>(id: string, act: (value: Value) => Result): Result {
    const token = this.#issued.get(id);
    if (!token) throw new SlackError(this.#limits.errors.unknown);
    if (token.usesLeft === 0) throw new SlackError(this.#limits.errors.usedUp);
    if (this.#clock.now() > token.expiresAt) throw new SlackError(this.#limits.errors.expired);
    const result = act(token.value);
    token.usesLeft--;
    return result;
  }
}
