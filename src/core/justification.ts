import { z } from "zod";
import { withTimeLimit } from "./time-limit.ts";

const LONGEST = 500;

/** What a rule wants its requester to state. */
export const Justification = z.object({
  /** Such as `Ticket number`. */
  label: z.string(),
  /** A pattern that must be found in it, in any letter case. */
  matches: z.string().optional(),
});
export type Justification = z.infer<typeof Justification>;

/** What is wrong with a justification, if anything is. */
export function whyNotJustified(wanted: readonly Justification[], given = ""): string | undefined {
  if (wanted.length === 0) return undefined;
  if (!/[\p{L}\p{N}]/u.test(given)) return "Write something here.";
  if (given.length > LONGEST) return `Write at most ${LONGEST} characters.`;
  const unmet = wanted.find(
    ({ matches }) => matches !== undefined && !withTimeLimit(() => new RegExp(matches, "i").test(given)),
  );
  return (
    unmet &&
    `That does not look right for “${unmet.label}”. The rule looks for this pattern: ${unmet.matches}`
  );
}
