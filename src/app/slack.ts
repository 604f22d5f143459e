import { entriesOf } from "../core/policy.ts";
import { isGroup } from "../doors/slack/ids.ts";
import { Problem } from "../core/errors.ts";
import type { Logger } from "../core/logger.ts";
import { SlackApi } from "../doors/slack/api.ts";
import type { SlackCredentials } from "../doors/slack/ingress/listen.ts";
import { Workspace } from "../doors/slack/workspace.ts";
import type { Flaw } from "../engine/index.ts";
import type { ChannelIds } from "../features/feature.ts";
import type { Settings } from "./config/schema.ts";
import type { Environment } from "../core/environment.ts";
import { approverLists, channelsIn } from "./policy.ts";

const NO_SLACK = "Run `countersign init` for the steps, or `countersign dev` to try the bot without Slack.";

export function slackCredentials(env: Environment): SlackCredentials {
  const {
    SLACK_BOT_TOKEN: botToken = "",
    SLACK_APP_TOKEN: appToken,
    SLACK_SIGNING_SECRET: signingSecret,
    SLACK_API_URL: apiUrl,
  } = env;
  if (appToken) return { botToken, apiUrl, appToken };
  if (signingSecret) return { botToken, apiUrl, signingSecret };
  throw new Problem(
    "no_slack",
    `Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP. ${NO_SLACK}`,
  );
}

export async function openSlack(
  env: Environment,
  logger: Logger,
): Promise<{ api: SlackApi; workspace: Workspace }> {
  if (!env.SLACK_BOT_TOKEN) throw new Problem("no_slack", `SLACK_BOT_TOKEN is not set. ${NO_SLACK}`);
  const api = new SlackApi(env.SLACK_BOT_TOKEN, env.SLACK_API_URL, logger, {
    pacePosts: env.SLACK_PACE_POSTS !== "false",
  });
  return { api, workspace: await Workspace.open(api) };
}

/** Looks up every `#name` in the config. One that is not found is an error, since a rule about it would never apply. */
export async function channelIds(settings: Settings, workspace: Workspace): Promise<ChannelIds> {
  const ids = new Map(
    await Promise.all(
      channelsIn(settings).map(async (entry) => [entry, await workspace.channelId(entry)] as const),
    ),
  );
  return (entry) => ids.get(entry) ?? entry;
}

/** Finds the rules that a misspelt user group would keep from ever being met. */
export async function groupFlaws({ approvers, rules }: Settings, workspace: Workspace): Promise<Flaw[]> {
  async function missing(entries: string[]): Promise<string[]> {
    const lookUp = (entry: string): Promise<string[]> =>
      workspace.group(entry).then(
        () => [],
        (error: unknown) => (error instanceof Problem ? [error.message] : []),
      );
    return (await Promise.all(entries.filter(isGroup).map(lookUp))).flat();
  }
  // A missing group of approvers stops the start only if nobody else on its list could approve.
  const lists = [
    { path: ["approvers"], entries: approvers, all: false },
    ...rules.flatMap((rule, index) => [
      ...approverLists(rule.approvers).map((entries) => ({
        path: ["rules", index, "approvers"],
        entries,
        all: false,
      })),
      { path: ["rules", index, "requesters"], entries: entriesOf(rule.requesters), all: true },
    ]),
  ];
  const flaws = lists.map(async ({ path, entries, all }) => {
    const messages = await missing(entries);
    return all || messages.length === entries.length ? messages.map((message) => ({ path, message })) : [];
  });
  return (await Promise.all(flaws)).flat();
}
