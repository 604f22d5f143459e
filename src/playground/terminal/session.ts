import { buttonsOf } from "../block-kit/text-of.ts";
import type { Slack } from "../slack.ts";
import { canSee } from "../workspace/directory.ts";
import { BOT } from "../workspace/identity.ts";
import type { Message } from "../workspace/message.ts";
import type { Change } from "../workspace/workspace.ts";
import { Transcript } from "./transcript.ts";

const HELP = `Anything that does not start with / goes to the bot.
  /approve, /deny      press that button on the latest card
  /click LABEL         press any button
  /as NAME             act as someone else
  /new                 start a new thread
  /countersign TEXT    run the slash command
  /home                open App Home
  /set FIELD VALUE     fill in the open form; then /submit or /close
  /quit                leave`;

const NO_ACK = "The bot did not respond. Check that it is running.";

function splitWord(text: string): [string, string] {
  const [word = ""] = text.split(/\s/, 1);
  return [word, text.slice(word.length).trim()];
}

/** A terminal chat session: the current user, the current thread, and the handling of each input line. */
export class Session {
  readonly #slack: Slack;
  readonly #print: (text: string) => void;
  readonly #transcript: Transcript;
  readonly #threads = new Map<string, string>();
  #form = new Map<string, string>();
  #user: string;
  #atHome = false;

  constructor(slack: Slack, user: string, print: (text: string) => void) {
    this.#slack = slack;
    this.#user = user;
    this.#print = print;
    this.#transcript = new Transcript(slack.directory);
  }

  get name(): string {
    return this.#slack.directory.person(this.#user).name;
  }

  show({ kind, message, user }: Change): void {
    if (user) return this.#showView(user);
    // A stream is printed once, when it is whole.
    if (!message?.bot_id || message.stream || kind === "deleted") return;
    const text = this.#transcript.message(message, this.#user);
    if (text) this.#print(text);
  }

  async handle(line: string): Promise<void> {
    const user = this.#user;
    const channel = this.#slack.dm(user);
    this.#atHome = line.toLowerCase() === "/home";
    if (!line.startsWith("/")) {
      const threadTs = this.#threads.get(user);
      const message = await this.#slack.type({ user, channel, text: line, threadTs });
      this.#threads.set(user, message.thread_ts ?? message.ts);
      return;
    }
    const [command, rest] = splitWord(line.slice(1));
    switch (command.toLowerCase()) {
      case "approve":
      case "deny":
        return this.#press(command);
      case "click":
        return this.#press(rest);
      case "as":
        return this.#become(rest);
      case "new":
        return void this.#threads.delete(user);
      case BOT.name:
        return this.#expectAck(await this.#slack.typeCommand({ user, channel, text: rest }));
      case "home":
        return this.#slack.openHome(user);
      case "set":
        return void this.#form.set(...splitWord(rest));
      case "submit":
        return this.#submit();
      case "close":
        return this.#slack.closeModal(user);
      case "help":
        return this.#print(HELP);
      default:
        throw new Error(`There is no command /${command}. Type /help for the list.`);
    }
  }

  #showView(user: string): void {
    if (user !== this.#user) return;
    const view = this.#slack.modal(user) ?? (this.#atHome ? this.#slack.home(user) : undefined);
    if (view) this.#print(this.#transcript.view(view, user));
  }

  #become(name: string): void {
    const { people } = this.#slack.directory;
    const candidates = [...people.values()].filter((person) => !person.is_bot);
    const person = candidates.find(
      (it) => it.id === name.toUpperCase() || it.name === name.replace("@", "").toLowerCase(),
    );
    if (!person)
      throw new Error(
        `Nobody is called "${name}". Choose from: ${candidates.map((it) => it.name).join(", ")}.`,
      );
    this.#user = person.id;
    this.#form = new Map();
  }

  /** What the person could scroll through in Slack, newest first. */
  #visibleMessages(): Message[] {
    const channels = [...this.#slack.directory.channels.values()].filter((channel) =>
      canSee(this.#user, channel),
    );
    return [
      ...channels.flatMap(({ id }) => this.#slack.messages(id)),
      ...this.#slack.ephemerals(this.#user),
    ].sort((a, b) => Number(b.ts) - Number(a.ts));
  }

  async #press(wanted: string): Promise<void> {
    const user = this.#user;
    const [modal, home] = [this.#slack.modal(user), this.#slack.home(user)];
    for (const surface of [modal, ...this.#visibleMessages(), home]) {
      const label = surface && buttonsOf(surface).find((it) => it.toLowerCase() === wanted.toLowerCase());
      if (!label) continue;
      const place = "ts" in surface ? { message: surface } : { view: surface };
      return this.#expectAck(await this.#slack.click({ user, label, ...place }));
    }
    throw new Error(
      `${this.name} sees no "${wanted}" button. If it went to someone else, switch with /as NAME.`,
    );
  }

  async #submit(): Promise<void> {
    const form = this.#form;
    const inputs = this.#slack.modal(this.#user)?.blocks.filter((block) => block.type === "input") ?? [];
    const entries = [...form].map(([id, value]) => {
      const type = inputs.find(({ block_id }) => block_id === id)?.element.type ?? "";
      return [id, /^(multi_|checkboxes)/.test(type) ? value.split(/\s*,\s*/) : value];
    });
    this.#form = new Map();
    const ack = await this.#slack.submit({ user: this.#user, values: Object.fromEntries(entries) });
    if (ack && ack.response_action !== "errors") return;
    this.#form = form;
    const problems = ack ? Object.entries(ack.errors as object).map((pair) => pair.join(": ")) : [NO_ACK];
    throw new Error(problems.join("\n"));
  }

  #expectAck({ acked }: { acked: boolean }): void {
    if (!acked) throw new Error(NO_ACK);
  }
}
