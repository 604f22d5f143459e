import type { ConversationsInfoResponse } from "@slack/web-api";
import { keys } from "../adapters/redis/keys.ts";
import { weaknessesOf } from "../adapters/redis/weaknesses.ts";
import { loadConfig, type Config } from "../app/config/load.ts";
import { loadRunbooks } from "../features/runbooks/load.ts";
import { NO_MODEL, openModels } from "../app/models.ts";
import { channelsIn, peopleIn, policyOf } from "../app/policy.ts";
import { withRedis } from "../app/redis.ts";
import { openSlack, slackCredentials } from "../app/slack.ts";
import { whyRefused } from "../core/directory.ts";
import { probePrompt, TRIVIAL_TOOL } from "../planners/agent/probe.ts";
import { messageOf, Problem } from "../core/errors.ts";
import { SILENT } from "../core/logger.ts";
import type { Model } from "../core/model.ts";
import { count } from "../core/words.ts";
import { isUserId } from "../doors/slack/ids.ts";
import { refusalOf, SlackApi } from "../doors/slack/api.ts";
import type { Workspace } from "../doors/slack/workspace.ts";
import type { Store } from "../storage/index.ts";
import { ruleWarnings } from "./doctor-rules.ts";
import { checkTriage } from "./check-triage.ts";
import { lineOf, type Finding } from "./findings.ts";
import type { ConfigOption } from "./lifetime.ts";
import { manifest } from "./manifest.ts";
import { driftOf } from "./save-tools.ts";
import { SAVE, savedToolsFile } from "./saved-tools.ts";
import { withToolbox } from "./with-toolbox.ts";

const MOST_SET_ASIDE = 20;

/** Runs a check. If it throws, it has failed, and the error's message says how to fix it. */
async function check(subject: string, run: () => Promise<string | Finding[]>): Promise<Finding[]> {
  const result = await run().catch((error: unknown): Finding[] => [["FAIL", subject, messageOf(error)]]);
  return typeof result === "string" ? [["ok", subject, result]] : result;
}

export async function doctor(
  options: ConfigOption & { live?: string | true; unattended?: boolean },
): Promise<void> {
  const config = loadConfig(options.config);
  const groups = await Promise.all([
    check("rules", async () => ruleWarnings(policyOf(config.settings), Date.now())),
    check("Slack", () => checkSlack(config)),
    check("Redis", () => checkRedis(config)),
    check("model", () => checkModels(config)),
    check("toolsets", () => checkToolsets(config, options.config)),
  ]);
  const findings: Finding[] = [["ok", "config", options.config], ...groups.flat()];
  for (const finding of findings) console.log(lineOf(finding, config.secrets));
  if (findings.some(([mark]) => mark === "FAIL")) process.exitCode = 1;

  const { live, unattended } = options;
  if (live === undefined) return;
  const { checkLive } = await import("./live/live.ts");
  const channel = live === true ? undefined : live;
  if (!(await checkLive(config, { channel, unattended, ordinary: findings, say: console.log })))
    process.exitCode = 1;
}

async function checkSlack({ env, settings }: Config): Promise<Finding[]> {
  const { api, workspace } = await openSlack(env, SILENT);
  const groups = await Promise.all([
    check("events", () => checkEvents(env)),
    ...channelsIn(settings).map((entry) => check(entry, () => checkChannel(api, workspace, entry))),
    ...peopleIn(settings).map((entry) => check(entry, () => checkPerson(workspace, entry))),
  ]);
  return [
    ["ok", "Slack", `connected to ${workspace.self.team}`],
    checkScopes(workspace.self.scopes),
    ...groups.flat(),
  ];
}

function checkScopes(granted: string[]): Finding {
  const missing = manifest.oauth_config.scopes.bot.filter((scope) => !granted.includes(scope));
  if (missing.length === 0) return ["ok", "scopes", "all that the manifest asks for"];
  const names = missing.join(", ");
  if (!missing.every((scope) => scope.startsWith("mpim:")))
    return ["FAIL", "scopes", `missing ${names}. Add them under OAuth & Permissions, and reinstall the app.`];
  const fix = `Add ${names} and the bot event message.mpim, and reinstall the app.`;
  return ["warn", "scopes", `the bot cannot read group messages. ${fix}`];
}

async function checkEvents(env: Config["env"]): Promise<string> {
  const access = slackCredentials(env);
  if (!("appToken" in access))
    return `HTTP; Slack's request URL must be ${env.PUBLIC_URL?.replace(/\/$/, "") ?? "your public URL"}/slack/events`;
  const api = new SlackApi(access.appToken, access.apiUrl, SILENT);
  await api.call("apps.connections.open", {}).catch((error: unknown) => {
    const fix = "Set SLACK_APP_TOKEN to an xapp- token with connections:write.";
    throw new Problem("slack_socket", `${refusalOf(error) ?? messageOf(error)}. ${fix}`);
  });
  return "Socket Mode";
}

async function checkChannel(api: SlackApi, workspace: Workspace, entry: string): Promise<string> {
  const info = await api
    .call<ConversationsInfoResponse>("conversations.info", { channel: await workspace.channelId(entry) })
    .catch((error: unknown) => {
      if (refusalOf(error) !== "channel_not_found") throw error;
    });
  if (info?.channel?.is_member) return "the bot is a member";
  throw new Problem("not_in_channel", "the bot is not a member. Type `/invite @countersign` there.");
}

async function checkPerson(workspace: Workspace, entry: string): Promise<string | Finding[]> {
  if (!isUserId(entry)) {
    const { length } = await workspace.members(entry);
    if (length > 0) return count(length, "member");
    return [["warn", entry, "it has no members, so it stands for nobody. Add people to it in Slack."]];
  }
  const person = await workspace.person(entry);
  const refusal =
    person.name === entry && person.standing === "external"
      ? "Slack knows no such person."
      : whyRefused(person, [entry]);
  if (!refusal) return person.name;
  return [["FAIL", entry, `${refusal} Replace the id; \`countersign init --approver NAME\` looks one up.`]];
}

function checkRedis(config: Config): Promise<Finding[]> {
  return withRedis(config, {}, async (redis) => {
    const { valkey_version: valkey, redis_version: version, connected_slaves: replicas } = redis.info;
    const summary = [
      valkey ? `Valkey ${valkey}` : version,
      config.env.REDIS_URL ? "at REDIS_URL" : "private, in .countersign/",
      redis.topology !== "single" && `in ${redis.topology} mode`,
      Number(replicas) > 0 && `with ${count(Number(replicas), "replica")}`,
    ];
    return [
      ["ok", "Redis", summary.filter(Boolean).join(", ")],
      ...(await weaknessesOf(redis)).map((weakness): Finding => ["warn", "Redis", weakness]),
      ...(await checkSetAside(redis.store)),
    ];
  });
}

/** Never shows the stored text, which may be private. */
async function checkSetAside(store: Store): Promise<Finding[]> {
  const items = await store.setAside(MOST_SET_ASIDE + 1);
  return items.map(({ where, why, text, key }, index) => [
    "warn",
    "stored data",
    index < MOST_SET_ASIDE
      ? `${where} cannot be read: ${why}${text && `\nA copy is at the Redis key ${keys.record(key)}`}`
      : `only the newest ${MOST_SET_ASIDE} that cannot be read are listed.`,
  ]);
}

async function checkModels(config: Config): Promise<Finding[]> {
  const models = await openModels(config);
  if (models.size === 0) return [["warn", "model", NO_MODEL]];
  // With a tool, because some models answer words but refuse tools.
  const prompt = probePrompt([TRIVIAL_TOOL]);
  const ask = async (model: Model): Promise<string> => {
    await model.generate(prompt, AbortSignal.timeout(60_000), () => {});
    return `${model.name} answers`;
  };
  const checks = [...models].flatMap(([agent, model]) =>
    Object.entries({ model, "fallback model": model.fallback }).flatMap(([role, each]) =>
      each ? [check(`${role} of ${agent}`, () => ask(each))] : [],
    ),
  );
  return (await Promise.all(checks)).flat();
}

function checkToolsets(config: Config, file: string): Promise<Finding[]> {
  return withToolbox(config, async (toolbox) => [
    ...toolbox.status().map(({ name, tools, problem }): Finding => {
      const subject = `toolset ${name}`;
      if (!problem) return ["ok", subject, count(tools, "tool")];
      const advice = "The bot starts without it. Start its server, or correct its entry.";
      return ["warn", subject, `${problem}\n${advice}`];
    }),
    ...(await check("saved tools", async () => {
      const drift = await driftOf(file, config, toolbox);
      if (drift?.length === 0) return `${savedToolsFile(file)} matches the servers that are up`;
      return (drift ?? []).map(({ toolset, changes }) => [
        "warn",
        `toolset ${toolset}`,
        `it differs from ${savedToolsFile(file)}: ${changes.join("; ")}.\n${SAVE} Then run \`countersign test\`.`,
      ]);
    })),
    ...(await checkTriage(config, toolbox)),
    ...(await check("runbooks", async () => {
      loadRunbooks(config, toolbox);
      return [];
    })),
  ]);
}
