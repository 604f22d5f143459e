import type { Config } from "../../app/config/load.ts";
import { agentsOf, approversIn, policyOf } from "../../app/policy.ts";
import { withRedis } from "../../app/redis.ts";
import { openSlack, slackCredentials } from "../../app/slack.ts";
import { expand } from "../../core/directory.ts";
import { Problem } from "../../core/errors.ts";
import { SILENT } from "../../core/logger.ts";
import type { Toolbox } from "../../core/tools.ts";
import type { Door } from "../../doors/slack/door.ts";
import { isUserId } from "../../doors/slack/ids.ts";
import { Engine } from "../../engine/index.ts";
import { isInSlack, reachApprovers } from "./approvers.ts";
import type { Checks } from "./checks.ts";
import { Inbound } from "./inbound.ts";
import { checkOutbound } from "./outbound.ts";
import { checkStreams } from "./streams.ts";
import { StrictApi } from "./strict-api.ts";
import { TestThread } from "./test-thread.ts";
import { checkWithPerson, PERSON_CHECKS } from "./with-person.ts";

const CLEAN_UP_MS = 90_000;

export interface SlackOptions {
  /** A channel's name or id, or a user's id. Left out, it is the first approver's direct messages. */
  channel?: string;
  unattended?: boolean;
  waits: { event: number; person: number };
  say: (text: string) => void;
}

export async function checkSlack(
  checks: Checks,
  config: Config,
  toolbox: Toolbox,
  options: SlackOptions,
): Promise<void> {
  const { unattended, waits, say } = options;
  const access = slackCredentials(config.env);
  const approvers = approversIn(config.settings);
  await withDoor(config, toolbox, async (door) => {
    const newApi = (): StrictApi => new StrictApi(access.botToken, access.apiUrl, door.logger);
    const { channel, person } = await placeFor(door, approvers, options.channel);
    const thread = new TestThread(door, newApi, channel, person);
    const inbound = new Inbound(thread, access);
    try {
      await checks.run("approvers", () => reachApprovers(door, approvers));
      const started = await checks.run("post", async (signal) => {
        await thread.start(signal);
        return `the test's thread is in ${options.channel ?? `the direct messages of ${person}`}`;
      });
      if (!started) return checks.skip(["the rest of Slack"], "because the bot could not post");
      await Promise.all([checkOutbound(checks, thread), checkStreams(checks, thread)]);
      // Last, so that a socket of the test's own is open no longer than it must be.
      const eventsArrive = await inbound.check(checks, waits.event);
      if (unattended) return;
      if (eventsArrive) await checkWithPerson(checks, thread, inbound, { waitMs: waits.person, say });
      else checks.skip(PERSON_CHECKS, "because no event arrives");
    } finally {
      await inbound.close();
      await thread.delete(AbortSignal.timeout(CLEAN_UP_MS)).then(
        (done) => checks.add("clean-up", done),
        (error: unknown) =>
          checks.fail("clean-up", error, "Delete what is left of the test's thread by hand."),
      );
    }
  });
}

/** The bot's own parts, with an engine that is never started, so it takes none of a running bot's work. */
async function withDoor(config: Config, toolbox: Toolbox, use: (door: Door) => Promise<void>): Promise<void> {
  const { settings, secrets, env } = config;
  const { api, workspace } = await openSlack(env, SILENT);
  await withRedis(config, {}, async (redis) => {
    const leaseMs = settings.takeover_after;
    const shared = { store: redis.store, directory: workspace, secrets, logger: SILENT };
    const rules = { agents: agentsOf(settings), policy: policyOf(settings) };
    const dispatcher = await redis.openDispatcher(leaseMs);
    await use({
      ...shared,
      api,
      workspace,
      engine: new Engine({ ...shared, ...rules, dispatcher, toolbox, leaseMs }),
      catalogue: toolbox,
      storeIsUp: () => redis.ready(),
      appPostListeners: [],
      homeSections: [],
    });
  });
}

async function placeFor(
  { workspace }: Door,
  approvers: string[],
  given?: string,
): Promise<{ channel: string; person: string }> {
  const people = await expand(workspace, approvers.filter(isInSlack));
  const isDirect = given === undefined || isUserId(given);
  // A shell takes `#ops` for a comment, so a name needs no `#`.
  const channel = isDirect
    ? undefined
    : await workspace.channelId(/^(?:#|[CDG][A-Z\d]+$)/.test(given) ? given : `#${given}`);
  const members = channel ? [...(await workspace.channelMembers(channel))] : [];
  const present = people.filter((user) => members.includes(user));
  for (const person of given && isDirect ? [given] : [...present, ...members, ...people]) {
    if ((await workspace.person(person)).standing === "member")
      return { channel: channel ?? (await workspace.directChannel(person)), person };
  }
  throw new Problem(
    "no_place",
    "there is no member to test with. Name a channel: `countersign doctor --live CHANNEL`.",
  );
}
