/** Slack's time, which tests can move forward. */
export class Clock {
  #offsetMs = 0;
  #lastMicros = 0;

  now(): number {
    return Date.now() + this.#offsetMs;
  }

  seconds(): number {
    return Math.floor(this.now() / 1000);
  }

  advance(ms: number): void {
    this.#offsetMs += ms;
  }

  /** Makes every later timestamp follow this one. */
  observe(ts: string): void {
    this.#lastMicros = Math.max(this.#lastMicros, Number(ts.replace(".", "")));
  }

  /** A message timestamp. It is also the message's id, so no two are the same. */
  nextTs(): string {
    this.#lastMicros = Math.max(this.#lastMicros + 1, this.now() * 1000);
    return String(this.#lastMicros).replace(/\d{6}$/, ".$&");
  }
}
