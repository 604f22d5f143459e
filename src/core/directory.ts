import { Problem } from "./errors.ts";

export interface Person {
  id: string;
  name: string;
  standing: "member" | "guest" | "external" | "bot" | "deactivated";
  /** Such as `America/Los_Angeles`. */
  timeZone?: string;
}

/** One that the bot cannot read has no name, and is neither public nor shared. */
export interface Channel {
  /** Without its `#`. */
  name?: string;
  public: boolean;
  /** With another organisation. */
  shared: boolean;
}

/** How the chat service writes ids. Lists of people in the config hold user ids and groups. */
export interface IdFormat {
  isUserId: (entry: string) => boolean;
  /** One of the chat service's own groups. A feature can add others, such as whoever is on call. */
  isGroup: (entry: string) => boolean;
  /** The ids of the users that a request's text mentions. */
  mentionedIn: (text: string) => string[];
}

export interface Directory {
  readonly ids: IdFormat;
  /** `fresh` bypasses the cache. A vote needs that, because someone may just have lost their rights. */
  person(id: string, options?: { fresh: boolean }): Promise<Person>;
  /** Throws a `Problem` if there is no such group. */
  members(group: string, options?: { fresh: boolean }): Promise<readonly string[]>;
  channel(id: string): Promise<Channel>;
  /** Nobody, if the bot cannot look into the channel. */
  channelMembers(id: string, options?: { fresh: boolean }): Promise<ReadonlySet<string>>;
}

/**
 * Everyone whom a list of users and groups names. A group that does not exist names nobody. One that cannot be listed
 * now, as when PagerDuty is down, leaves the answer incomplete.
 */
export async function lookUpPeople(
  directory: Directory,
  entries: readonly string[],
  fresh = false,
): Promise<{ people: string[]; complete: boolean }> {
  let complete = true;
  function nobody(error: unknown): string[] {
    if (!(error instanceof Problem)) throw error;
    if (error.code !== "no_group" && error.code !== "no_groups") complete = false;
    return [];
  }
  const lists = await Promise.all(
    entries.map(async (entry) =>
      directory.ids.isUserId(entry) ? [entry] : directory.members(entry, { fresh }).catch(nobody),
    ),
  );
  return { people: [...new Set(lists.flat())], complete };
}

/** Those who are known to be on a list. */
export async function expand(
  directory: Directory,
  entries: readonly string[],
  fresh = false,
): Promise<string[]> {
  return (await lookUpPeople(directory, entries, fresh)).people;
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
