import { isObject, tryParseJson, type JsonObject } from "../../../core/json.ts";
import type { Challenge, Credential, Secret } from "../spec.ts";

export interface Token {
  token: string;
  /** When to get another, which is a little before it expires. */
  renewAt?: number;
}

export function renewalTime(lifetimeMs: number): number {
  return Date.now() + lifetimeMs - Math.min(60_000, lifetimeMs / 4);
}

/** What a JWT says. Its signature is not checked. */
export function claimsIn(token = ""): JsonObject | undefined {
  const claims = tryParseJson(Buffer.from(token.split(".")[1] ?? "", "base64url").toString());
  return isObject(claims) ? claims : undefined;
}

export function apiKey(header: string, key: Secret): Credential {
  return { header, value: () => key(), renew: () => key(true) };
}

export function bearer(token: Secret): Credential {
  return apiKey(
    "authorization",
    async (fresh) => `Bearer ${(await token(fresh)).replace(/^bearer\s+/i, "")}`,
  );
}

export function basic(username: string, password: Secret): Credential {
  return apiKey(
    "authorization",
    async (fresh) => `Basic ${Buffer.from(`${username}:${await password(fresh)}`).toString("base64")}`,
  );
}

/** A token that is fetched once for all the calls that need it, and again when it is old or refused. */
export function expiring(header: string, obtain: (challenge?: Challenge) => Promise<Token>): Credential {
  let held: Token | undefined;
  let fetching: Promise<Token> | undefined;
  let latest: Challenge | undefined;
  const replace = async (): Promise<Token> =>
    (held = await (fetching ??= obtain(latest).finally(() => (fetching = undefined))));
  return {
    header,
    async value() {
      return `Bearer ${(held && (held.renewAt ?? Infinity) > Date.now() ? held : await replace()).token}`;
    },
    async renew(refused, challenge) {
      latest = challenge;
      if (refused === `Bearer ${held?.token}`) await replace();
    },
  };
}

/** An identity token from Application Default Credentials, which is what a private Cloud Run service asks for. */
export function googleIdentity(header: string, audience: string, keyFile?: string): Credential {
  return expiring(header, async () => {
    const { GoogleAuth } = await import("google-auth-library");
    // Left to itself, the library uses an HTTP client of its own.
    const clientOptions = { transporterOptions: { fetchImplementation: fetch } };
    const { idTokenProvider } = await new GoogleAuth({ keyFile, clientOptions }).getIdTokenClient(audience);
    const token = await idTokenProvider.fetchIdToken(audience);
    return { token, renewAt: renewalTime(Number(claimsIn(token)?.exp) * 1000 - Date.now()) };
  });
}
