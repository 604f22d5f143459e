import { Problem } from "./errors.ts";

export interface Person {
  id: string;
  name: string;
  standing: "member" | "guest" | "external" | "bot" | "deactivated";
}

/** A channel that the bot cannot look into is neither. */
export interface Channel {
  public: boolean;
  /** With another organisation, through Slack Connect. */
  shared: boolean;
}

export interface Directory {
  /** `fresh` asks how things stand now, as a vote needs, and not a moment ago. */
  person(id: string, options?: { fresh: boolean }): Promise<Person>;
  /** Throws a `Problem` if there is no such group. */
  members(group: string, options?: { fresh: boolean }): Promise<readonly string[]>;
  channel(id: string): Promise<Channel>;
  /** Nobody, if the bot cannot look into the channel. */
  channelMembers(id: string, options?: { fresh: boolean }): Promise<ReadonlySet<string>>;
}

/** Lists of people in the config hold user ids and groups. */
export function isUserId(entry: string): boolean {
  return /^[UW][A-Z0-9]+$/.test(entry);
}

/** A user group of Slack's, by handle or id. */
export function isGroup(entry: string): boolean {
  return /^(?:@|S[A-Z0-9]+$)/.test(entry);
}

/** Everyone whom a list of users and groups names. A group that does not exist names nobody. */
export async function expand(
  directory: Directory,
  entries: readonly string[],
  fresh = false,
): Promise<string[]> {
  const lists = await Promise.all(
    entries.map(async (entry) =>
      isUserId(entry) ? [entry] : directory.members(entry, { fresh }).catch(nobody),
    ),
  );
  return [...new Set(lists.flat())];
}

function nobody(error: unknown): string[] {
  if (error instanceof Problem) return [];
  throw error;
}

export async function isAmong(
  directory: Directory,
  user: string,
  entries: readonly string[],
  fresh = false,
): Promise<boolean> {
  return entries.includes(user) || (await expand(directory, entries, fresh)).includes(user);
}

const OUTSIDERS = {
  guest: "Guests",
  external: "People from other organisations",
  bot: "Bots",
  deactivated: "Deactivated accounts",
};

/** Why someone is turned away, if they are. Only being named by id, not being in a group, lets an outsider in. */
export function whyRefused(person: Person, named: readonly string[]): string | undefined {
  const { standing } = person;
  if (standing === "member") return undefined;
  if (standing === "bot" || standing === "deactivated") return `${OUTSIDERS[standing]} cannot use this bot.`;
  if (named.includes(person.id)) return undefined;
  return `${OUTSIDERS[standing]} cannot use this bot unless its config names them under \`guests\`.`;
}
