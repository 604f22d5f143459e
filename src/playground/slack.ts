import type { Fault } from "./api/faults.ts";
import { type OtherApp, postAsApp } from "./api/hooks.ts";
import { checkContent } from "./api/message-content.ts";
import type { Call, WebApi } from "./api/web-api.ts";
import { blocksForText } from "./block-kit/wire-text.ts";
import type { Ack } from "./delivery/envelope.ts";
import { emitPost, emitEvent } from "./delivery/events.ts";
import { type Command, Interactions } from "./people/interactions.ts";
import { say, type UserPost } from "./people/post.ts";
import { encodeTyped } from "./people/typing.ts";
import type { Directory, Person } from "./workspace/directory.ts";
import type { Message } from "./workspace/message.ts";
import type { View } from "./workspace/views.ts";
import type { Change, Workspace } from "./workspace/workspace.ts";

interface Post {
  channel: string;
  text?: string;
  blocks?: unknown[];
  attachments?: unknown[];
}

/** Acts in the workspace as a user, another app or an admin. Returned values are copies. */
export class Slack extends Interactions {
  readonly calls: Call[];
  readonly directory: Directory;
  readonly #workspace: Workspace;
  readonly #api: WebApi;

  constructor(workspace: Workspace, api: WebApi) {
    super(workspace);
    this.calls = api.calls;
    this.directory = workspace.directory;
    this.#workspace = workspace;
    this.#api = api;
  }

  /** Posts wire text, such as `<@U0BOT> hi`. Does not wait for the app's ack. */
  async say(post: UserPost): Promise<Message> {
    return structuredClone(say(this.#workspace, post));
  }

  /** Posts text as a person types it, such as `@countersign hi`. */
  type(post: UserPost): Promise<Message> {
    return this.say({ ...post, text: encodeTyped(this.directory, post.text) });
  }

  async postAsApp(post: OtherApp & Post & { threadTs?: string }): Promise<Message> {
    const body = { ...post, thread_ts: post.threadTs };
    return structuredClone(postAsApp(this.#workspace, post, post.channel, body));
  }

  webhookUrl(channel: string): string {
    return `${this.#workspace.url}/services/${channel}/${this.#workspace.credentials.webhookSecret}`;
  }

  /** Edits a message as its author, a person or another app. */
  async edit({ channel, ts, ...content }: Post & { ts: string }): Promise<Message> {
    const { timeline, clock } = this.#workspace;
    const previous = timeline.find(channel, ts);
    const message = timeline.update(previous, {
      ...(!previous.bot_id && { blocks: blocksForText(content.text ?? "") }),
      ...checkContent(content),
      edited: { user: previous.user ?? previous.bot_id, ts: clock.nextTs() },
    });
    return structuredClone(message);
  }

  /** Sends a message's events again, as Slack does when it missed an ack. */
  redeliver({ channel, ts }: { channel: string; ts: string }): void {
    emitPost(this.#workspace, this.#workspace.timeline.find(channel, ts), 1);
  }

  async delete({ channel, ts }: { channel: string; ts: string }): Promise<void> {
    this.#workspace.timeline.remove(this.#workspace.timeline.find(channel, ts));
  }

  /** Runs the slash command with text as a person types it. */
  typeCommand(command: Command): Promise<{ acked: boolean; response?: Ack }> {
    return this.command({ ...command, text: encodeTyped(this.directory, command.text) });
  }

  async openHome(user: string): Promise<void> {
    const place = { user, channel: this.dm(user), tab: "home", view: this.home(user) };
    const event = { type: "app_home_opened", ...place, event_ts: this.#workspace.clock.nextTs() };
    emitEvent(this.#workspace, event);
  }

  home(user: string): View | undefined {
    return structuredClone(this.#workspace.views.home(user));
  }

  modal(user: string): View | undefined {
    return structuredClone(this.#workspace.views.stack(user).at(-1));
  }

  dm(user: string): string {
    return this.directory.dm(user);
  }

  /** A thread with its parent, or else all that is in the channel, replies included. Oldest first. */
  messages(channel: string, threadTs?: string): Message[] {
    const { messages } = this.#workspace;
    return structuredClone(threadTs ? messages.thread(channel, threadTs) : messages.inChannel(channel));
  }

  message(channel: string, ts: string): Message | undefined {
    return structuredClone(this.#workspace.messages.get(channel, ts));
  }

  ephemerals(user: string): Message[] {
    return structuredClone(this.#workspace.timeline.ephemerals(user));
  }

  fileData(id: string): Buffer | undefined {
    return this.#workspace.files.stored.get(id)?.data;
  }

  /** Listeners are called synchronously, and must not modify the message. */
  on(event: "change", listener: (change: Change) => void): this {
    this.#workspace.changes.on(event, listener);
    return this;
  }

  off(event: "change", listener: (change: Change) => void): this {
    this.#workspace.changes.off(event, listener);
    return this;
  }

  /** How many events are waiting for an ack or a retry. */
  unacked(): number {
    return this.#workspace.app.unacked;
  }

  /** How many events got no ack even at the last retry. */
  abandoned(): number {
    return this.#workspace.app.abandoned;
  }

  connections(): number {
    return this.#workspace.app.sockets.count;
  }

  /** Asks every Socket Mode client to reconnect, as Slack does every few hours. */
  refresh(reason = "refresh_requested"): void {
    this.#workspace.app.sockets.refresh(reason);
  }

  /** Delivers by signed POSTs to this URL. Without a URL, switches back to Socket Mode. */
  deliverTo(url: string | undefined): void {
    this.#workspace.app.deliverTo(url);
    this.#workspace.changed({ kind: "connection" });
  }

  /** Makes calls of a Web API method fail. Returns a function that removes the fault. */
  fail(method: string, fault: Fault): () => void {
    return this.#api.faults.add(method, fault);
  }

  /** Advances Slack's clock, for rate limits, streams, triggers and response URLs. */
  advanceClock(ms: number): void {
    this.#workspace.clock.advance(ms);
  }

  setGroup(handle: string, members: string[]): void {
    this.directory.setGroup(handle, members);
    this.#workspace.changed({ kind: "directory" });
  }

  /** The patch has the fields of `users.info`, such as `deleted` or `is_restricted`. */
  updatePerson(id: string, patch: Partial<Person>): void {
    this.directory.people.set(id, { ...this.directory.person(id), ...patch });
    this.#workspace.changed({ kind: "directory" });
  }

  updateChannel(
    id: string,
    { members, ...patch }: { name?: string; archived?: boolean; shared?: boolean; members?: string[] },
  ): void {
    const channel = this.directory.channels.get(id);
    if (!channel) throw new Error(`The playground has no channel ${id}.`);
    Object.assign(channel, patch, members && { members: new Set(members) });
    this.#workspace.changed({ kind: "directory" });
  }

  setFreePlan(free: boolean): void {
    this.#workspace.freePlan = free;
  }

  setScopes(scopes: string[]): void {
    this.#workspace.scopes = scopes;
  }
}
