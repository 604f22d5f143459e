import { BOT, TEAM } from "./identity.ts";

/** A person, in the shape of `users.info`. */
export interface Person {
  id: string;
  team_id: string;
  name: string;
  real_name: string;
  tz: string;
  deleted: boolean;
  is_bot: boolean;
  is_restricted: boolean;
  is_ultra_restricted: boolean;
  is_stranger?: boolean;
  enterprise_user?: { enterprise_id: string };
  profile: { real_name: string; display_name: string; email?: string };
}

export interface Group {
  id: string;
  handle: string;
  members: string[];
}

export interface Channel {
  id: string;
  name: string;
  type: "channel" | "group" | "im" | "mpim";
  members: Set<string>;
  archived?: boolean;
  /** With another organisation, through Slack Connect. */
  shared?: boolean;
}

/** People, groups and channels to add to the sample workspace. */
export interface Additions {
  people?: { id: string; name?: string }[];
  groups?: { id?: string; handle?: string; members?: string[] }[];
  channels?: { id?: string; name?: string }[];
}

const SAMPLE_GROUP = ["U0ALICE", "U0BOB"];

/** Ids are derived from names, so that they are the same after a restart. */
const idFor = (prefix: string, name: string): string =>
  `${prefix}0${name.toUpperCase().replace(/[^A-Z\d]/gu, (other) => other.codePointAt(0)!.toString(36).toUpperCase())}`;

const bare = (name: string): string => name.replace(/^[@#]/, "");

export class Directory {
  readonly people = new Map<string, Person>();
  readonly groups = new Map<string, Group>();
  readonly channels = new Map<string, Channel>();

  constructor({ people = [], groups = [], channels = [] }: Additions = {}) {
    this.#addPerson(BOT.userId, "Countersign", { is_bot: true });
    for (const name of ["Alice", "Bob", "Carol", "Dan"]) this.#addPerson(idFor("U", name), name);
    this.#addPerson("U0GUEST", "Guest", { is_restricted: true });
    this.#addPerson("U0EXTERN", "Extern", { team_id: "T0OTHER", is_stranger: true });
    this.#addPerson("U0GONE", "Gone", { deleted: true });
    for (const { id, name } of people) this.#addPerson(id, name ?? id);

    this.setGroup("sre", SAMPLE_GROUP);
    this.setGroup("legal", ["U0CAROL"]);
    for (const { id, handle = id?.toLowerCase(), members } of groups) {
      const known = this.groups.get(id ?? "") ?? this.#group(handle ?? "");
      if (handle) this.setGroup(known?.handle ?? handle, members ?? known?.members ?? SAMPLE_GROUP, id);
    }

    const everyone = [...this.people.values()].filter((person) => !person.deleted).map(({ id }) => id);
    for (const name of ["general", "ops", "alerts", "finance", "approvals"]) this.#addChannel(name, everyone);
    this.#addChannel("private", ["U0DAN", BOT.userId], "group");
    this.#addChannel(
      "random",
      everyone.filter((id) => id !== BOT.userId),
    );
    for (const { id, name = id?.toLowerCase() } of channels) {
      const known = id ? this.channels.get(id) : this.channelNamed(name ?? "");
      if (known) known.members.add(BOT.userId);
      else if (name) this.#addChannel(bare(name), everyone, "channel", id);
    }
  }

  person(id: string): Person {
    const person = this.people.get(id);
    if (!person) throw new Error(`The playground has no person ${id}. Add them under workspace.people.`);
    return person;
  }

  /** The channel in which a person is about to act, which they must be able to see. */
  channelFor(user: string, id: string): Channel {
    this.person(user);
    const channel = this.channels.get(id);
    if (!channel) throw new Error(`The playground has no channel ${id}. Add it under workspace.channels.`);
    if (!canSee(user, channel)) throw new Error(`${user} is not a member of ${id}.`);
    return channel;
  }

  channelNamed(name: string): Channel | undefined {
    return [...this.channels.values()].find(
      (channel) => channel.type !== "im" && channel.name === bare(name),
    );
  }

  /** The id of the person or group that `@name` stands for. */
  idOfName(name: string): string | undefined {
    const wanted = name.toLowerCase();
    return (this.#group(wanted) ?? [...this.people.values()].find((person) => person.name === wanted))?.id;
  }

  dm(user: string): string {
    return `D${this.person(user).id.slice(1)}`;
  }

  /** Opens a group message between some people and the bot. */
  groupDm(users: string[]): string {
    const name = `mpdm-${users.map((user) => this.person(user).name).join("--")}-1`;
    this.#addChannel(name, [...users, BOT.userId], "mpim");
    return idFor("C", name);
  }

  setGroup(handle: string, members: string[], id?: string): void {
    id = this.#group(handle)?.id ?? id ?? idFor("S", bare(handle));
    this.groups.set(id, { id, handle: bare(handle), members });
  }

  #group(handle: string): Group | undefined {
    return [...this.groups.values()].find((group) => group.handle === bare(handle));
  }

  #addChannel(
    name: string,
    members: string[],
    type: Channel["type"] = "channel",
    id = idFor("C", name),
  ): void {
    this.channels.set(id, { id, name, type, members: new Set(members) });
  }

  #addPerson(id: string, realName: string, traits: Partial<Person> = {}): void {
    if (this.people.has(id)) return;
    const name = realName.toLowerCase().replace(/\s+/g, ".");
    this.people.set(id, {
      id,
      team_id: TEAM.id,
      name,
      real_name: realName,
      tz: "UTC",
      deleted: false,
      is_bot: false,
      is_restricted: false,
      is_ultra_restricted: false,
      profile: {
        real_name: realName,
        display_name: name,
        ...(!traits.is_bot && { email: `${name}@example.com` }),
      },
      ...traits,
    });
    if (!traits.is_bot) this.#addChannel("directmessage", [id, BOT.userId], "im", this.dm(id));
  }
}

export const canSee = (user: string, channel: Channel): boolean =>
  channel.type === "channel" || channel.members.has(user);

const SCOPE_PREFIX = { channel: "channels", group: "groups", im: "im", mpim: "mpim" };

export const scopeFor = (type: Channel["type"], access: "read" | "history"): string =>
  `${SCOPE_PREFIX[type]}:${access}`;
