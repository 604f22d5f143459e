import { randomInt } from "node:crypto";
import { z } from "zod";
import { Tokens } from "../../adapters/mcp/auth/sign-in.ts";
import type { Unconfirmed } from "../../adapters/mcp/spec.ts";
import { CODE_VALID_FOR_MS, toolsetsOf, unconfirmedRecord } from "./records.ts";
import type { Vault } from "./vault.ts";

/** No two of these look alike. Eight of them are too many to guess through a Slack form. */
const ALPHABET = "ACDEFGHJKMNPQRTUVWXY34679";

/**
 * A sign-in connects nothing until the link's owner types, in Slack, a code that only the browser was shown. So a link
 * that reaches someone else can neither give the owner that person's account nor plant an account on the owner.
 */
const Pending = z.object({ tokens: Tokens, code: z.string(), until: z.number() });

/** Stores new tokens without putting them to use, and returns the code that confirms them. */
export async function storePending(vault: Vault, user: string, tokens: Tokens): Promise<string> {
  const half = (): string => Array.from({ length: 4 }, () => ALPHABET[randomInt(ALPHABET.length)]).join("");
  const pending = { tokens, code: `${half()}-${half()}`, until: Date.now() + CODE_VALID_FOR_MS };
  await vault.store.write(
    vault.putEncrypted(unconfirmedRecord(user, vault.toolset), pending),
    toolsetsOf(user).add(vault.toolset, Date.now()),
  );
  return pending.code;
}

/** Connects the pending account if the code is right. If it is not, returns what still waits. */
export async function confirmCode(
  vault: Vault,
  user: string,
  typed: string,
): Promise<"absent" | "connected" | Unconfirmed> {
  const record = unconfirmedRecord(user, vault.toolset);
  const { value: pending, unchanged } = await vault.readEncrypted(record, Pending);
  if (!pending || pending.until <= Date.now()) return "absent";
  const bare = (code: string): string => code.toUpperCase().replace(/[^A-Z0-9]/g, "");
  if (bare(typed) !== bare(pending.code)) return { account: pending.tokens.account, until: pending.until };
  const { ok } = await vault.store.commit(
    [unchanged],
    [record.delete(), ...vault.connecting(user, pending.tokens)],
  );
  return ok ? "connected" : "absent";
}

/** Erases the pending tokens, and asks their authority to end them. */
export async function discardPending(vault: Vault, user: string): Promise<void> {
  const record = unconfirmedRecord(user, vault.toolset);
  const { value: pending, unchanged } = await vault.readEncrypted(record, Pending);
  if (pending && (await vault.store.commit([unchanged], [record.delete()])).ok)
    await vault.flow.revoke(pending.tokens).catch(() => false);
}
