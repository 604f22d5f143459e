/** A failure whose message names the cause and the fix, and is safe to show to anyone. */
export class FinanceError extends Error {}

/** The SEC has no such file. */
export class NotFound extends FinanceError {}

/** The SEC did not answer, and may at another attempt. */
export class Unavailable extends FinanceError {}

/** A word could mean either of two companies. */
export class Ambiguous extends FinanceError {}

export class NoApiKey extends FinanceError {}

/** Why a `fetch` threw, in a word or two. Its own message is only ever "fetch failed". */
export function networkCause(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error.name === "TimeoutError") return "it did not answer in time";
  if (error instanceof SyntaxError) return "its reply was not JSON";
  const cause = error.cause as NodeJS.ErrnoException | undefined;
  return cause?.code ?? cause?.message ?? error.name;
}
