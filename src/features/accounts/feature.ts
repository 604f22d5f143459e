import type { OAuthSettings } from "../../adapters/mcp/auth/authority.ts";
import { clientMetadata, SignIn } from "../../adapters/mcp/auth/sign-in.ts";
import type { Accounts } from "../../adapters/mcp/spec.ts";
import { isExposed } from "../../core/addresses.ts";
import type { Environment } from "../../core/environment.ts";
import { Problem } from "../../core/errors.ts";
import { closeQuestion } from "../../doors/slack/questions.ts";
import type { Uses } from "../dependencies.ts";
import type { Feature } from "../feature.ts";
import { Cipher } from "./cipher.ts";
import { accountCommands, accountsSection } from "./commands.ts";
import { discardPending } from "./confirmations.ts";
import { Invitations } from "./invitations.ts";
import { callbackPage, startPage } from "./pages.ts";
import { Vault } from "./vault.ts";

const SHORTEST_KEY = 32;

interface VaultDeps extends Uses<"env" | "secrets" | "store"> {
  /** How to sign in to each toolset that has `auth: per_user`. */
  toolsets: ReadonlyMap<string, OAuthSettings>;
}

type Deps = VaultDeps & Uses<"engine" | "agents" | "directory" | "api" | "logger">;

/** `auth: per_user`: the stored tokens, the pages of a sign-in, the commands and App Home. */
export function accountsFeature(deps: Deps): Feature {
  const base = publicUrl(deps.env);
  const { redirectUrl, metadataUrl } = addressesAt(base);
  const { cipher, vaults } = openVaults(deps, base);
  const invitations = new Invitations({
    ...deps,
    cipher,
    vaults,
    closeQuestion: (id, note) => closeQuestion(deps, id, note),
  });
  const accountsIn = (vault: Vault): Accounts => ({
    find: (user, refused) => vault.find(user, refused),
    confirm: (user, code) => invitations.confirm(vault, user, code),
    discard: (user) => discardPending(vault, user),
    listing: (user) => vault.listing(user),
    keepListing: (user, id, listing) => vault.keepListing(user, id, listing),
    offered: () => vault.offered(),
    reviseOffered: (change) => vault.reviseOffered(change),
    async invite(context, challenge) {
      const { linkKey, until } = await invitations.create(vault, context, challenge);
      return { url: `${base}/oauth/start?key=${linkKey}`, until };
    },
  });

  return {
    toolsetServices: new Map([...vaults].map(([name, vault]) => [name, { accounts: accountsIn(vault) }])),
    commands: accountCommands(vaults),
    homeSections: [(user) => accountsSection(vaults, deps.agents, user)],
    routes: {
      "GET /oauth/start": startPage(deps, invitations, base.startsWith("https:")),
      "GET /oauth/callback": callbackPage(deps, invitations),
      "GET /oauth/client.json": (_request, response) =>
        response
          .writeHead(200, { "content-type": "application/json" })
          .end(JSON.stringify({ client_id: metadataUrl, ...clientMetadata(redirectUrl) })),
    },
  };
}

/** The stored tokens of each toolset that has `auth: per_user`. Only a sign-in needs `base`, the bot's public address. */
export function openVaults(
  { env, secrets, store, toolsets }: VaultDeps,
  base = "",
): { cipher: Cipher; vaults: Map<string, Vault> } {
  const keys = encryptionKeys(env);
  for (const key of keys) secrets.add(key);
  const cipher = new Cipher(keys);
  const vaults = new Map<string, Vault>();
  for (const [toolset, oauth] of toolsets) {
    const flow = new SignIn({ ...oauth, ...addressesAt(base) });
    vaults.set(toolset, new Vault({ store, cipher, flow, toolset, server: oauth.serverUrl }));
  }
  return { cipher, vaults };
}

function addressesAt(base: string): { redirectUrl: string; metadataUrl: string } {
  return { redirectUrl: `${base}/oauth/callback`, metadataUrl: `${base}/oauth/client.json` };
}

function publicUrl({ PUBLIC_URL: given = "" }: Environment): string {
  if (URL.canParse(given) && !isExposed(new URL(given))) return new URL(given).href.replace(/\/+$/, "");
  throw new Problem(
    "no_public_url",
    "`auth: per_user` needs PUBLIC_URL: the https address at which people's browsers reach this bot. On your own machine, http://127.0.0.1:3000 will do.",
  );
}

function encryptionKeys({ COUNTERSIGN_ENCRYPTION_KEY: given = "" }: Environment): string[] {
  const keys = given.split(",").map((key) => key.trim());
  if (keys.every((key) => key.length >= SHORTEST_KEY)) return keys;
  throw new Problem(
    "no_encryption_key",
    `\`auth: per_user\` needs COUNTERSIGN_ENCRYPTION_KEY, of ${SHORTEST_KEY} characters or more, to encrypt people's tokens. Make one with \`openssl rand -base64 32\`.`,
  );
}
