import { perUserToolsets } from "../app/credentials.ts";
import { openVaults } from "../features/accounts/feature.ts";
import { loadConfig, type Config } from "../app/config/load.ts";
import { forgetTokens } from "../features/accounts/vault.ts";
import { userId } from "../features/config-values.ts";
import { Problem } from "../core/errors.ts";
import type { Store } from "../storage/index.ts";
import { count } from "../core/words.ts";
import { threadOf } from "../doors/slack/door.ts";
import { eraseThread } from "../engine/threads/erase.ts";
import { eraseMemoriesBy } from "../features/memory/memories.ts";
import type { ConfigOption } from "./lifetime.ts";
import { withBotData } from "./with-bot-data.ts";

const ALWAYS_REMAINS = [
  "Their messages in Slack, and the bot's replies.",
  "What they said in channels, in those threads' logs and cards, until `retention` ends.",
  "Their requests, calls and clicks in the audit, whose chain cannot be edited.",
  "Any watches, incident entries or tool data that they made, and their id wherever the config names it.",
  "Whatever backups of Redis hold.",
];

/** Erases a person's memories, direct messages and connected accounts, and says what remains. */
export async function forget(given: string, options: ConfigOption & { dev?: boolean }): Promise<void> {
  const { data: user } = userId.safeParse(given.trim().replace(/^<?@|>$/g, ""));
  if (!user)
    throw new Problem(
      "bad_user",
      "Give a Slack user id such as U0ALICE (in Slack: profile, ⋮, Copy member ID).",
    );
  const config = loadConfig(options.config);
  await withBotData(config, options, async ({ store }) => {
    const memories = await eraseMemoriesBy(store, user);
    const { revoked, unrevoked } = await disconnectAll(config, store, user);
    const { erased, open } = await eraseThread(store, threadOf({ channel: "", direct: true }, user));

    const remains = [
      ...unrevoked.map(
        (toolset) =>
          `Their grant at the service behind ${toolset}: its tokens are erased here, but not known to be revoked. Remove Countersign in that account's settings.`,
      ),
      ...ALWAYS_REMAINS,
    ];
    console.log(
      [
        `Erased for ${user}: memories ${memories}, requests in direct messages ${erased}, connected accounts ${revoked.length + unrevoked.length}.`,
        ...(revoked.length > 0 ? [`Revoked: ${revoked.join(", ")}.`] : []),
        "\nWhat remains:",
        ...remains.map((line) => `- ${line}`),
      ].join("\n"),
    );
    if (open > 0)
      throw new Problem(
        "still_open",
        `Their direct messages were not erased, because of ${count(open, "request")} still open there. Have any waiting card denied, let the bot finish, and run this again.`,
      );
  });
}

/** The toolsets whose tokens were erased, by whether their service confirmed that it has ended them. */
async function disconnectAll(
  config: Config,
  store: Store,
  user: string,
): Promise<{ revoked: string[]; unrevoked: string[] }> {
  const [revoked, unrevoked]: [string[], string[]] = [[], []];
  // Without the key, tokens cannot be read to be revoked, but they can still be erased.
  const vaults = config.env.COUNTERSIGN_ENCRYPTION_KEY
    ? openVaults({ ...config, store, toolsets: perUserToolsets(config) }).vaults.values()
    : [];
  for (const vault of vaults) {
    if (!(await vault.tokensOf(user))) continue;
    ((await vault.disconnect(user)) === "revoked" ? revoked : unrevoked).push(vault.toolset);
  }
  return { revoked, unrevoked: [...unrevoked, ...(await forgetTokens(store, user))] };
}
