import { z } from "zod";

/** What this folder needs to know of a person's tokens. The rest belongs to the flow. */
const Token = z.object({
  token: z.string(),
  renewAt: z.number().optional(),
  /** The account's name, if the service gave one at sign-in. */
  account: z.string().optional(),
});
export type Token = z.infer<typeof Token>;

/** Checks the fields of `Token`, and passes the flow's own fields unchanged. */
export const tokensSchema = <Tokens extends Token>(): z.ZodType<Tokens> =>
  z.custom<Tokens>((value) => Token.safeParse(value).success);

export type Challenge = { scope?: string; metadataUrl?: string };

/** The steps of signing in to one server. A ticket is what the last step needs from the first. */
export interface Flow<Tokens extends Token, Ticket> {
  begin(state: string, challenge: Challenge, held?: Tokens): Promise<{ url: string; ticket: Ticket }>;
  finish(ticket: Ticket, reply: URLSearchParams): Promise<Tokens>;
  /** Returns nothing if the person must sign in again. */
  refresh(tokens: Tokens): Promise<Tokens | undefined>;
  revoke(tokens: Tokens): Promise<boolean>;
}
