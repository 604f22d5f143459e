type Code = "bad_input" | "not_found" | "not_configured" | "refused" | "unavailable";

/** A failure whose message names the cause and the fix, and is safe to show to anyone. */
export class FinanceError extends Error {
  readonly code: Code;

  constructor(code: Code, message: string) {
    super(message);
    this.code = code;
  }
}

/** Why a `fetch` threw, in a word or two. Its own message is only ever "fetch failed". */
export function networkCause(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error.name === "TimeoutError") return "it did not answer in time";
  if (error instanceof SyntaxError) return "its reply was not JSON";
  const cause = error.cause as NodeJS.ErrnoException | undefined;
  return cause?.code ?? cause?.message ?? error.name;
}
