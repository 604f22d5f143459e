import { createPrivateKey } from "node:crypto";
import {
  ClientCredentialsProvider,
  fetchToken,
  PrivateKeyJwtProvider,
  type OAuthClientProvider,
} from "@modelcontextprotocol/client";
import type { Credential, Secret } from "../spec.ts";
import { discover, guardedFetch, tokenOf, type OAuthSettings } from "./authority.ts";
import { expiring } from "./credentials.ts";

interface Settings extends OAuthSettings {
  clientId: string;
  privateKey?: Secret;
  audience?: string;
}

/** The bot's own token, by OAuth's client credentials grant. */
export function clientCredentials(settings: Settings): Credential {
  return expiring("authorization", async (challenge) => {
    const { url, metadata, resource, scope } = await discover(settings, challenge);
    const provider = await providerFor(settings, metadata?.issuer ?? url);
    provider.prepareTokenRequest = () =>
      new URLSearchParams({
        grant_type: "client_credentials",
        ...(scope && { scope }),
        ...(settings.audience && { audience: settings.audience }),
      });
    return tokenOf(await fetchToken(provider, url, { metadata, resource, fetchFn: guardedFetch(settings) }));
  });
}

async function providerFor(
  { clientId, clientSecret, privateKey }: Settings,
  expectedIssuer: string,
): Promise<OAuthClientProvider> {
  if (!privateKey) {
    const secret = (await clientSecret?.(true)) ?? "";
    return new ClientCredentialsProvider({ clientId, clientSecret: secret, expectedIssuer });
  }
  const key = createPrivateKey(await privateKey(true));
  return new PrivateKeyJwtProvider({
    clientId,
    expectedIssuer,
    privateKey: String(key.export({ type: "pkcs8", format: "pem" })),
    algorithm: key.asymmetricKeyType === "ec" ? "ES256" : "RS256",
  });
}
