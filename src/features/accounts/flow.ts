import type { z } from "zod";

/** What this folder needs to know of a person's tokens. The rest belongs to the flow. */
export interface Token {
  token: string;
  renewAt?: number;
  /** The account's name, if the service gave one at sign-in. */
  account?: string;
}

export type Challenge = { scope?: string; metadataUrl?: string };

/** The steps of signing in to one server. A ticket is what the last step needs from the first. */
export interface Flow<Tokens extends Token, Ticket> {
  readonly ticketSchema: z.ZodType<Ticket>;
  readonly tokensSchema: z.ZodType<Tokens>;
  begin(state: string, challenge: Challenge, held?: Tokens): Promise<{ url: string; ticket: Ticket }>;
  finish(ticket: Ticket, reply: URLSearchParams): Promise<Tokens>;
  /** Returns nothing if the person must sign in again. */
  refresh(tokens: Tokens): Promise<Tokens | undefined>;
  revoke(tokens: Tokens): Promise<boolean>;
}
