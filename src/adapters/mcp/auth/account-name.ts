import type { FetchLike, OAuthTokens } from "@modelcontextprotocol/client";
import { isObject, type Json } from "../../../core/json.ts";
import { clip } from "../../../core/words.ts";
import type { Authority } from "./authority.ts";
import { claimsIn } from "./credentials.ts";

/** OpenID Connect's claims, the most useful first. `name` is left out, since anyone can choose any. */
const CLAIMS = ["email", "preferred_username", "sub"];

/**
 * The name of the account that new tokens are for, if their authority gives it: in an ID token, at its userinfo endpoint, or in
 * an access token that is a JWT. They came straight from the authority, so their signatures need no check.
 */
export async function accountName(
  { id_token: idToken, access_token: accessToken }: OAuthTokens,
  { metadata }: Authority,
  fetchFn: FetchLike,
): Promise<string | undefined> {
  const endpoint = (metadata as { userinfo_endpoint?: string } | undefined)?.userinfo_endpoint;
  async function userInfo(url: string): Promise<Json> {
    const response = await fetchFn(url, { headers: { authorization: `Bearer ${accessToken}` } });
    return (await response.json()) as Json;
  }
  const sources = [
    claimsIn(idToken),
    endpoint && (await userInfo(endpoint).catch(() => undefined)),
    claimsIn(accessToken),
  ].filter(isObject);
  for (const claim of CLAIMS) {
    for (const { [claim]: name, email_verified: verified } of sources) {
      if (typeof name !== "string" || name === "") continue;
      return `${clip(name, 200)}${claim === "email" && verified === false ? " (not verified)" : ""}`;
    }
  }
  return undefined;
}
