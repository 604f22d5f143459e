import { findMentionsAndLinks } from "../block-kit/mentions-and-links.ts";
import { emitDeletion, emitEdit, emitPost } from "../delivery/events.ts";
import { SlackError } from "../slack-error.ts";
import { TEAM } from "./identity.ts";
import { isReply, type Message } from "./message.ts";
import type { Workspace } from "./workspace.ts";

export type Draft = Partial<Omit<Message, "ts">> & { channel: string; linkNames?: boolean };

const EPHEMERALS_KEPT = 1000;

const TOMBSTONE: Partial<Message> = {
  subtype: "tombstone",
  text: "This message was deleted.",
  user: "USLACKBOT",
  bot_id: undefined,
  app_id: undefined,
  blocks: undefined,
  attachments: undefined,
  files: undefined,
  metadata: undefined,
  edited: undefined,
};

/** Every change to a message passes through here, so that apps and open pages are notified. */
export class Timeline {
  readonly #workspace: Workspace;
  readonly #ephemerals = new Map<string, Message[]>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  find(channel: string, ts: string): Message {
    const message = this.#workspace.messages.get(channel, ts);
    if (!message) throw new SlackError("message_not_found");
    return message;
  }

  post(draft: Draft, deliveries = 1): Message {
    const parent = this.#parentOf(draft);
    const message = this.#create({ ...draft, thread_ts: parent?.ts, parent_user_id: parent?.user });
    this.#workspace.messages.put(message);
    this.#workspace.changed({ kind: "posted", message });
    emitPost(this.#workspace, message, deliveries);
    if (parent) this.update(parent, this.#threadSummary(parent, message.user));
    return message;
  }

  /** Changes a message and tells apps. */
  update(previous: Message, patch: Partial<Message>): Message {
    const message = this.updateWithoutEvent(previous, patch);
    emitEdit(this.#workspace, message, previous);
    return message;
  }

  /** Changes a message in a way that sends no message event: a reaction, or a growing stream. */
  updateWithoutEvent(previous: Message, patch: Partial<Message>): Message {
    const next = { ...previous, ...patch };
    const rewritten = "text" in patch || "blocks" in patch || "attachments" in patch;
    const message = rewritten ? this.#withMentionsAndLinks(next, false) : next;
    this.#workspace.messages.put(message);
    this.#workspace.changed({ kind: "updated", message });
    return message;
  }

  /** A message that has replies leaves a tombstone, which goes with the last of them. */
  remove(message: Message): void {
    if (message.reply_count) return void this.update(message, TOMBSTONE);
    const parent = isReply(message) ? this.#parentOf(message) : undefined;
    this.#workspace.messages.remove(message);
    this.#workspace.changed({ kind: "deleted", message });
    emitDeletion(this.#workspace, message);
    if (!parent) return;
    const left = this.updateWithoutEvent(parent, this.#threadSummary(parent));
    if (left.subtype === TOMBSTONE.subtype && !left.reply_count) this.remove(left);
  }

  ephemerals(user: string): Message[] {
    return this.#ephemerals.get(user) ?? [];
  }

  postEphemeral(user: string, draft: Draft): Message {
    const message = this.#create({ ...draft, visibleTo: user, mayUnfurl: false });
    this.#ephemerals.set(user, [...this.ephemerals(user).slice(1 - EPHEMERALS_KEPT), message]);
    this.#workspace.changed({ kind: "posted", message });
    return message;
  }

  /** Replaces an ephemeral message's content or, given none, deletes the message. */
  replaceEphemeral(user: string, ts: string, patch?: Partial<Message>): void {
    const previous = this.ephemerals(user).find((message) => message.ts === ts);
    if (!previous) throw new SlackError("message_not_found");
    const message = { ...previous, ...patch };
    const replacement = patch ? [message] : [];
    this.#ephemerals.set(
      user,
      this.ephemerals(user).flatMap((it) => (it === previous ? replacement : it)),
    );
    this.#workspace.changed({ kind: patch ? "updated" : "deleted", message });
  }

  #create({ linkNames = false, ...draft }: Draft): Message {
    const blank = { team: TEAM.id, pings: [], notified: [], unfurls: false, mayUnfurl: true };
    const ts = this.#workspace.clock.nextTs();
    const message = this.#withMentionsAndLinks(
      { type: "message", ...blank, ...draft, text: draft.text ?? "", ts },
      linkNames,
    );
    return { ...message, notified: message.pings };
  }

  #withMentionsAndLinks(message: Message, linkNames: boolean): Message {
    const { pings, hasLinks } = findMentionsAndLinks(message, linkNames, (name) =>
      this.#workspace.directory.idOfName(name),
    );
    return {
      ...message,
      pings: [...new Set([...message.pings, ...pings])],
      unfurls: message.unfurls || (message.mayUnfurl && hasLinks),
    };
  }

  /** A reply to a reply joins the same thread, and a reply to a missing message goes to the channel. */
  #parentOf({ channel, thread_ts }: Draft): Message | undefined {
    const target = thread_ts ? this.#workspace.messages.get(channel, thread_ts) : undefined;
    return target?.thread_ts ? this.#workspace.messages.get(channel, target.thread_ts) : target;
  }

  #threadSummary(parent: Message, replier?: string): Partial<Message> {
    const replies = this.#workspace.messages.timestamps(parent.channel, parent.ts);
    return {
      thread_ts: parent.ts,
      reply_count: replies.length,
      latest_reply: replies.at(-1),
      reply_users: [...new Set([...(parent.reply_users ?? []), ...(replier ? [replier] : [])])],
    };
  }
}
