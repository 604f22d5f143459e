import { EventEmitter, once, setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { textOf, type Message, type Slack } from "../src/playground/index.ts";
import {
  answersIn,
  APPROVERS,
  stateOf,
  TWO_NEEDED_OVER,
  UNASKED_TOTAL,
  type Conversation,
  type Press,
} from "./check.ts";
import { seeded, type Random } from "./random.ts";

const CHANNEL = "C0OPS";
const REQUESTER = "U0DAN";
const STRANGER = "U0CAROL";

/** Those who ask for refunds and press the buttons. They know only what Slack shows them. */
export class People {
  /** How many requests have got a card. */
  cards = 0;
  readonly #slack: Slack;
  readonly #seed: string;
  readonly #leave: AbortSignal;
  readonly #presses = new Map<string, Press[]>();
  readonly #changes = new EventEmitter().setMaxListeners(0);
  #orders = 0;

  /** However slow the bot is, they wait for it until `leave` fires. */
  constructor(slack: Slack, seed: string, leave: AbortSignal) {
    this.#slack = slack;
    this.#seed = seed;
    this.#leave = leave;
    setMaxListeners(0, leave);
    slack.on("change", ({ message }) => message?.thread_ts && this.#changes.emit(message.thread_ts));
  }

  /** Sees one new order through, from the question to the answer. */
  async refundOne(): Promise<void> {
    const order = `order-${++this.#orders}`;
    const random = seeded(this.#seed, order);
    // Orders that are asked for at about the same time share a customer, so that they race for its total.
    const customer =
      random.chance(0.25) && `${random.pick(["customer", "CUSTOMER"])}-${Math.floor(this.#orders / 24)}`;
    const amount = random.between(1, customer ? UNASKED_TOTAL / 2 : 1000);
    const typed = random.chance(0.5);
    const text = typed
      ? `run bank.refund order=${order} amount=${amount}${customer ? ` customer=${customer}` : ""}`
      : `refund ${order} by ${amount}${customer ? ` for ${customer}` : ""}`;
    const { ts } = await this.#ask(text, random);
    this.#presses.set(ts, []);

    await this.#waitFor(ts, (now) => now.said.some(stateOf) || isAnswered(now));
    const card = this.#slack
      .messages(CHANNEL, ts)
      .find((each) => stateOf(textOf(each)) === "Approval needed");
    if (!card) return;
    this.cards++;
    if (typed && random.chance(0.1)) await this.#ask(`run bank.balance order=${order}`, random, ts);
    for (const together of decision(random, amount))
      await Promise.all(together.map(([user, label]) => this.#press(card, user, label)));
    await this.#waitFor(ts, isAnswered);
  }

  transcript(): Conversation[] {
    return [...this.#presses.keys()].map((ts) => this.#read(ts));
  }

  #read(ts: string): Conversation {
    const messages = this.#slack.messages(CHANNEL, ts);
    return {
      ts,
      asked: messages.filter(({ bot_id }) => !bot_id).map(textOf),
      said: messages.filter(({ bot_id }) => bot_id).map(textOf),
      presses: this.#presses.get(ts) ?? [],
    };
  }

  #ask(text: string, random: Random, threadTs?: string): Promise<Message> {
    const deliveries = random.chance(0.1) ? 2 : 1;
    return this.#slack.type({
      user: REQUESTER,
      channel: CHANNEL,
      text: `@countersign ${text}`,
      threadTs,
      deliveries,
    });
  }

  /** A press that gets no ack shows the person an error, and they press again. */
  async #press(message: Message, user: string, label: string): Promise<void> {
    while (!this.#leave.aborted) {
      const at = Date.now();
      const { acked } = await this.#slack.click({ user, message, label });
      this.#presses.get(message.thread_ts ?? "")?.push({ user, label, shown: textOf(message), at, acked });
      if (acked) return;
      await sleep(100);
    }
  }

  async #waitFor(ts: string, holds: (now: Conversation) => boolean): Promise<void> {
    const signal = this.#leave;
    while (!signal.aborted && !holds(this.#read(ts)))
      await once(this.#changes, ts, { signal }).catch(() => {});
  }
}

const isAnswered = (conversation: Conversation): boolean =>
  answersIn(conversation) >= conversation.asked.length;

/** Who presses what, in turns. Presses in one turn race each other. */
function decision(random: Random, amount: number): [user: string, label: string][][] {
  const approvers = amount > TWO_NEEDED_OVER ? APPROVERS : [random.pick(APPROVERS)];
  const approve = approvers.map((user): [string, string] => [user, "Approve"]);
  const deny: [string, string] = [random.pick(APPROVERS), "Deny"];
  const roll = random.between(1, 100);
  if (roll <= 60) return approve.map((press) => [press]);
  if (roll <= 75) return [[...approve, ...approve]];
  if (roll <= 85) return [[...approve, deny]];
  // Neither a stranger nor half a quorum is enough.
  return [[[random.pick([STRANGER, REQUESTER]), "Approve"], ...approve.slice(1)], [deny]];
}
