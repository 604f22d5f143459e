import type {
  AuthTestResponse,
  ChatGetPermalinkResponse,
  ConversationsInfoResponse,
  ConversationsListResponse,
  ConversationsOpenResponse,
  UsergroupsListResponse,
  UsersInfoResponse,
} from "@slack/web-api";
import { LRUCache } from "lru-cache";
import type { Channel, Directory, Person } from "../../core/directory.ts";
import { messageOf, Problem } from "../../core/errors.ts";
import { didYouMean } from "../../core/words.ts";
import { NO_DEADLINE, refusalOf, refusedWith, type SlackApi } from "./api.ts";
import { isUserId, SLACK_IDS } from "./ids.ts";
import { isUnreachable } from "./refusals.ts";
import type { SlackMessage } from "./text/slack-message.ts";

const CACHE_MS = 2 * 60_000;

/** When the rate limit is nearly used up, a `fresh` look-up accepts a cached result of this age. */
const FRESH_ENOUGH_MS = 5000;

export interface Identity {
  userId: string;
  botId: string;
  teamId: string;
  enterpriseId?: string;
  team: string;
  scopes: string[];
}

type ListedChannel = NonNullable<ConversationsListResponse["channels"]>[number];
type Group = NonNullable<UsergroupsListResponse["usergroups"]>[number];

/** Ignores the errors for a private channel that the bot is not in, and for a group message that it lacks the scope to read. */
function ignoreIfHidden(error: unknown): undefined {
  if (!isUnreachable(error) && refusalOf(error) !== "missing_scope") throw error;
}

/** Who and what is in the Slack workspace, looked up when needed and cached briefly. */
export class Workspace implements Directory {
  readonly ids = SLACK_IDS;
  readonly self: Identity;
  readonly #api: SlackApi;
  readonly #known = new LRUCache<string, { at: number; value: Promise<unknown> }>({ max: 20_000 });

  private constructor(api: SlackApi, self: Identity) {
    this.#api = api;
    this.self = self;
  }

  static async open(api: SlackApi): Promise<Workspace> {
    const auth = await api.call<AuthTestResponse>("auth.test", {}).catch((error: unknown) => {
      const fix = refusalOf(error)
        ? "Set SLACK_BOT_TOKEN to the xoxb- token under OAuth & Permissions."
        : "Check the network.";
      throw new Problem(
        "slack_auth",
        `Slack did not accept the bot token: ${refusalOf(error) ?? messageOf(error)}. ${fix}`,
      );
    });
    return new Workspace(api, {
      userId: auth.user_id ?? "",
      botId: auth.bot_id ?? "",
      teamId: auth.team_id ?? "",
      team: auth.team ?? "",
      enterpriseId: auth.enterprise_id,
      scopes: auth.response_metadata?.scopes ?? [],
    });
  }

  /** Whether the bot itself posted a message. */
  isOwn({ bot_id, user }: SlackMessage): boolean {
    return bot_id === this.self.botId || user === this.self.userId;
  }

  person(id: string, { fresh = false } = {}): Promise<Person> {
    return this.#lookUp(`person ${id}`, this.#maxAge("users.info", fresh), async () => {
      const { user } = await this.#api
        .call<UsersInfoResponse>("users.info", { user: id })
        .catch((error: unknown) => {
          if (refusedWith(error, "user_not_found", "user_not_visible")) return { user: undefined };
          throw error;
        });
      const name = user?.real_name || user?.profile?.display_name || user?.name || id;
      return { id, name, standing: this.#standingOf(user), timeZone: user?.tz ?? undefined };
    });
  }

  async members(group: string, { fresh = false } = {}): Promise<readonly string[]> {
    return (await this.group(group, fresh)).users ?? [];
  }

  /** A group that has gone is an error and not an empty group, or a rule about its members would stop applying. */
  async group(entry: string, fresh = false): Promise<Group> {
    const groups = await this.#lookUp("groups", this.#maxAge("usergroups.list", fresh), async () => {
      const listed = await this.#api
        .call<UsergroupsListResponse>("usergroups.list", { include_users: true })
        .catch((error: unknown) => {
          if (!refusedWith(error, "plan_upgrade_required", "paid_teams_only")) throw error;
          throw new Problem(
            "no_groups",
            `"${entry}" is a user group, and Slack's free plan has none. List the people by user id.`,
          );
        });
      return listed.usergroups ?? [];
    });
    const group = groups.find(
      ({ id, handle }) => id === entry || `@${handle}`.toLowerCase() === entry.toLowerCase(),
    );
    if (group) return group;
    const handles = groups.map(({ handle }) => `@${handle}`);
    throw new Problem(
      "no_group",
      `Slack has no user group "${entry}".${didYouMean(entry, handles)} People are named by user id, such as U0ALICE.`,
    );
  }

  /** A user or group as a mention, which notifies them. */
  async mention(entry: string): Promise<string> {
    if (isUserId(entry)) return `<@${entry}>`;
    const group = await this.group(entry).catch(() => undefined);
    return group ? `<!subteam^${group.id}>` : entry.replace(/[^\w.-]/g, "");
  }

  channel(id: string): Promise<Channel> {
    return this.#lookUp(`channel ${id}`, CACHE_MS, async () => {
      const info = await this.#api
        .call<ConversationsInfoResponse>("conversations.info", { channel: id })
        .catch(ignoreIfHidden);
      const { name, is_private, is_mpim, is_ext_shared } = info?.channel ?? {};
      return { name, public: is_private === false && !is_mpim, shared: is_ext_shared === true };
    });
  }

  channelMembers(channel: string, { fresh = false } = {}): Promise<ReadonlySet<string>> {
    const method = "conversations.members";
    return this.#lookUp(
      `members ${channel}`,
      this.#maxAge(method, fresh),
      async () => new Set(await this.#api.list<string>(method, "members", { channel }).catch(ignoreIfHidden)),
    );
  }

  /** The id of a channel that is given by id or as `#name`. */
  async channelId(entry: string): Promise<string> {
    if (!entry.startsWith("#")) return entry;
    const ids = await this.#lookUp("channels", CACHE_MS, async () => {
      const args = { types: "public_channel,private_channel", exclude_archived: true, limit: 1000 };
      const all = await this.#api.list<ListedChannel>("conversations.list", "channels", args, NO_DEADLINE);
      return new Map(all.map(({ id = "", name }) => [`#${name}`, id]));
    });
    const id = ids.get(entry.toLowerCase());
    if (id) return id;
    throw new Problem(
      "no_channel",
      `The bot can see no channel ${entry}.${didYouMean(entry, [...ids.keys()])} If it is private, invite the bot to it.`,
    );
  }

  directChannel(user: string): Promise<string> {
    return this.#lookUp(`dm ${user}`, Infinity, async () => {
      const opened = await this.#api.call<ConversationsOpenResponse>("conversations.open", { users: user });
      return opened.channel?.id ?? user;
    });
  }

  permalink(channel: string, ts: string | undefined): Promise<string> {
    return this.#lookUp(`link ${channel} ${ts}`, Infinity, async () => {
      const args = { channel, message_ts: ts };
      return (await this.#api.call<ChatGetPermalinkResponse>("chat.getPermalink", args)).permalink ?? "";
    });
  }

  #standingOf(user: UsersInfoResponse["user"]): Person["standing"] {
    if (!user) return "external";
    if (user.deleted) return "deactivated";
    if (user.is_bot || user.id === "USLACKBOT") return "bot";
    const { teamId, enterpriseId } = this.self;
    const ours =
      user.team_id === teamId ||
      (enterpriseId !== undefined && user.enterprise_user?.enterprise_id === enterpriseId);
    if (!ours || user.is_stranger) return "external";
    return user.is_restricted || user.is_ultra_restricted ? "guest" : "member";
  }

  #maxAge(method: string, fresh: boolean): number {
    if (!fresh) return CACHE_MS;
    return this.#api.rateLimits.hasSpare(method) ? 0 : FRESH_ENOUGH_MS;
  }

  /** Concurrent look-ups share one call, and a failure is not cached. */
  #lookUp<T>(key: string, maxAge: number, fetch: () => Promise<T>): Promise<T> {
    const known = this.#known.get(key);
    if (known && Date.now() - known.at <= maxAge) return known.value as Promise<T>;
    const value = fetch();
    this.#known.set(key, { at: Date.now(), value });
    value.catch(() => this.#known.delete(key));
    return value;
  }
}
