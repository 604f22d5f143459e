/** A write was sent, and nothing shows whether it took effect. */
export class OutcomeUnknown extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
