import { isExposed } from "../core/addresses.ts";
import { clientMetadata, SignIn, type Ticket, type Tokens } from "../adapters/mcp/auth/sign-in.ts";
import { isSigningIn } from "../adapters/mcp/call-as-requester.ts";
import { CONNECT_TOOL } from "../adapters/mcp/own-tools.ts";
import { Problem } from "../core/errors.ts";
import type { Store } from "../storage/index.ts";
import { closeQuestion } from "../doors/slack/questions.ts";
import { accountCommands, accountsSection } from "../features/accounts/commands.ts";
import { Invitations } from "../features/accounts/invitations.ts";
import { Seal } from "../features/accounts/seal.ts";
import { Vault } from "../features/accounts/vault.ts";
import { callbackPage, startPage } from "./account-pages.ts";
import type { Config } from "./config/load.ts";
import { oauthSettings } from "./credentials.ts";
import type { Environment } from "./environment.ts";
import type { Wiring } from "./features.ts";

const SHORTEST_KEY = 32;

/** Wires up `auth: per_user`: the stored tokens, the pages of a sign-in, the commands and App Home. */
export async function addAccounts(wiring: Wiring): Promise<void> {
  const { config, store, engine, toolbox, hooks } = wiring;
  const base = publicUrl(config.env);
  const { redirectUrl, metadataUrl } = addressesAt(base);
  const { seal, vaults } = openVaults(config, store, base);
  const invitations = new Invitations({
    store,
    engine,
    seal,
    vaults,
    isSigningIn,
    closeQuestion: (id, note) => closeQuestion(wiring, id, note),
  });
  for (const [toolset, vault] of vaults) {
    await toolbox.provide(toolset, {
      accounts: {
        find: (user, refused) => vault.find(user, refused),
        confirm: (user, code) => invitations.confirm(vault, user, code),
        discard: (user) => invitations.discard(vault, user),
        listing: (user) => vault.listing(user),
        keepListing: (user, id, listing) => vault.keepListing(user, id, listing),
        offered: () => vault.offered(),
        reviseOffered: (change) => vault.reviseOffered(change),
        async invite(context, challenge) {
          const { linkKey, until } = await invitations.create(vault, context, challenge);
          return { url: `${base}/oauth/start?key=${linkKey}`, until };
        },
      },
    });
  }

  hooks.commands.push(...accountCommands(vaults, CONNECT_TOOL));
  hooks.homeSections.push((user) => accountsSection(vaults, user));
  hooks.routes["GET /oauth/start"] = startPage(wiring, invitations, base.startsWith("https:"));
  hooks.routes["GET /oauth/callback"] = callbackPage(wiring, invitations);
  hooks.routes["GET /oauth/client.json"] = (_request, response) =>
    response
      .writeHead(200, { "content-type": "application/json" })
      .end(JSON.stringify({ client_id: metadataUrl, ...clientMetadata(redirectUrl) }));
}

/** The stored tokens of each toolset that has `auth: per_user`. Only a sign-in needs `base`, the bot's public address. */
export function openVaults(
  config: Config,
  store: Store,
  base = "",
): { seal: Seal; vaults: Map<string, Vault<Tokens, Ticket>> } {
  const keys = encryptionKeys(config.env);
  for (const key of keys) config.secrets.add(key);
  const seal = new Seal(keys);
  const vaults = new Map<string, Vault<Tokens, Ticket>>();
  for (const [toolset, { url, a2a, auth }] of Object.entries(config.settings.toolsets)) {
    const server = url ?? a2a;
    if (!server || !auth?.per_user) continue;
    const flow = new SignIn({ ...oauthSettings(config, server, auth.per_user), ...addressesAt(base) });
    vaults.set(toolset, new Vault({ store, seal, flow, toolset, server }));
  }
  return { seal, vaults };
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
