/** Far above any normal reply, thinking included. */
const USUAL_LIMIT = 32_768;

/**
 * Tells when a streaming reply is too long, as when a model repeats itself without end. No default limit can be sent to the server instead: some refuse a
 * request whose limit is more than the model can write, or than its context has left.
 */
export class OutputLimit {
  #left: number;

  /** A limit that was sent gets a margin, since the server should apply it and counts more exactly. */
  constructor(sentLimit: number | undefined) {
    this.#left = sentLimit ? sentLimit * 2 : USUAL_LIMIT;
  }

  get isExceeded(): boolean {
    return this.#left < 0;
  }

  /** An event costs a token at least, so that an endless stream of empty ones ends too. */
  add(delta: object | undefined): void {
    // Servers name their thinking differently, and some send it under two names, so the longest field counts.
    const bytes = Math.max(0, ...Object.values(delta ?? {}).map(bytesIn));
    this.#left -= Math.max(1, bytes / 4);
  }
}

/** Labels that are repeated in every event, and signatures, are not the model's writing. */
const NOT_WRITTEN = new Set(["type", "format", "id", "signature", "data", "extra_content"]);

function bytesIn(value: unknown): number {
  if (typeof value === "string") return Buffer.byteLength(value);
  if (typeof value !== "object" || value === null) return 0;
  return Object.entries(value).reduce(
    (sum, [key, each]) => sum + (NOT_WRITTEN.has(key) ? 0 : bytesIn(each)),
    0,
  );
}
