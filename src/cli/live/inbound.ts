import { Problem } from "../../core/errors.ts";
import { simpleMessage } from "../../doors/slack/blocks.ts";
import type { SlackCredentials } from "../../doors/slack/ingress/listen.ts";
import { Socket } from "../../doors/slack/ingress/socket.ts";
import { respond } from "../../doors/slack/replies/send-privately.ts";
import { answerSelfTest, type Received } from "../../doors/slack/self-test/answer.ts";
import { markedMessage, receiptIn, type Receipt } from "../../doors/slack/self-test/messages.ts";
import { recognise } from "../../doors/slack/self-test/recognise.ts";
import type { Content } from "../../doors/slack/text/markdown.ts";
import { poll, type Checks } from "./checks.ts";
import type { TestThread } from "./test-thread.ts";

const SUBSCRIBE =
  "Under Event Subscriptions, the app needs the bot events in manifest.yml, and both tokens must be of the same app.";

const NOT_FOR_DOCTOR = "That reached a self-test and not the bot, so it did nothing. Try again in a minute.";

/**
 * How the test gets what Slack sends. Slack hands each payload to any one of an app's sockets, and never repeats a
 * click, so a second socket would take a running bot's work. A running bot therefore answers for the test, and the
 * test opens a socket only when no bot answers. It closes that socket as soon as it learns of another.
 */
export class Inbound {
  readonly #thread: TestThread;
  readonly #access: SlackCredentials;
  readonly #answering = new Set<Promise<unknown>>();
  #socket: Socket | undefined;
  #probe = "";

  constructor(thread: TestThread, access: SlackCredentials) {
    this.#thread = thread;
    this.#access = access;
  }

  /** Returns whether events arrive. */
  async check(checks: Checks, waitMs: number): Promise<boolean> {
    const access = this.#access;
    const probe = async (signal: AbortSignal): Promise<Receipt | undefined> => {
      this.#probe = await this.#thread.post(this.#probeMessage(), signal);
      return poll(
        async () => (await this.receipts(signal)).find(({ step }) => step === "post"),
        waitMs,
        signal,
      );
    };
    let receipt: Receipt | undefined;

    const connected = await checks.run("appToken" in access ? "socket" : "request URL", async (signal) => {
      receipt = await probe(signal);
      if (receipt) return "Slack reaches a running bot, which answers for this test";
      if ("appToken" in access) return this.#open(access.appToken);
      throw new Problem(
        "no_bot",
        `no running bot got the test's post. Over HTTP only a running bot can: start this version, and set Slack's request URLs to its /slack/events. Check SLACK_SIGNING_SECRET too. ${SUBSCRIBE}`,
      );
    });
    if (!connected) {
      checks.skip(["event"], "because nothing is known to listen");
      return false;
    }
    return checks.run("event", async (signal) => {
      receipt ??= await probe(signal);
      if (!receipt) throw new Problem("no_event", `a post did not come back as an event. ${SUBSCRIBE}`);
      return `a post came back, and was ${inTime(receipt)}`;
    });
  }

  async receipts(signal: AbortSignal): Promise<Receipt[]> {
    const { door } = this.#thread;
    const receipts = (await this.#thread.messages(signal)).flatMap((each) => receiptIn(door, each) ?? []);
    if (receipts.some(({ by }) => by === "bot")) await this.close();
    return receipts;
  }

  /** An edit of the probe is an event, so a bot that has started meanwhile soon answers one. */
  async lookForBot(): Promise<void> {
    const { door, place } = this.#thread;
    if (!this.#socket) return;
    const args = { channel: place.channel, ts: this.#probe, ...this.#probeMessage() };
    await door.api.callIfSpare("chat.update", args);
  }

  /** Also waits for the receipts that are on their way, so that none is posted after the clean-up. */
  async close(): Promise<void> {
    const socket = this.#socket;
    this.#socket = undefined;
    await socket?.close();
    await Promise.all(this.#answering);
  }

  #probeMessage(): Content {
    const { code } = this.#thread;
    return markedMessage(code, "probe", "This post should come back as an event.", `${Date.now()}`);
  }

  async #open(appToken: string): Promise<string> {
    const socket = (this.#socket = new Socket(appToken, this.#access.apiUrl, this.#thread.door.logger));
    const { client } = socket.receiver;
    let isShared = false;
    client.on("ws_message", (frame: unknown) => {
      // The SDK does not pass on the count of sockets in Slack's hello.
      isShared ||= socketsIn(frame) > 1;
    });
    client.on("slack_event", ({ retry_num: retryNum, ...rest }: Received & { retry_num?: number }) => {
      const answering = this.#receive({ ...rest, retryNum }).catch(() => {});
      this.#answering.add(answering);
    });
    await socket.open();
    if (!isShared) return "Slack said hello; no bot is running, so the test listens by itself";
    await this.close();
    throw new Problem(
      "socket_shared",
      `Slack said hello, but another process has a socket of this app, and did not answer the test. The test has closed its own, so as not to take that one's clicks. If it is an older bot, upgrade or stop it. ${SUBSCRIBE}`,
    );
  }

  /** What is not the test's gets no ack, just as with no socket open. Slack sends an event again, and shows that a click failed. */
  async #receive(received: Received): Promise<void> {
    const { door, code } = this.#thread;
    const { event, response_url: url } = received.body;
    const arrival = recognise(door, received.body);
    if (arrival?.code === code) await answerSelfTest(door, arrival, received, "doctor");
    else if (event && (event.previous_message ?? event).bot_id === door.workspace.self.botId)
      await received.ack();
    else if (url) await respond(url, simpleMessage(NOT_FOR_DOCTOR));
  }
}

function socketsIn(frame: unknown): number {
  return Number(/"num_connections":\s*(\d+)/.exec(String(frame))?.[1] ?? 0);
}

const ACK_MS = 3000;

/** Throws unless what arrived was handled within Slack's deadline. */
export function inTime({ ms, error }: Receipt): string {
  const fix = "Slack waits 3 s. Check the bot's Redis, its load, and its network's way to Slack.";
  if (error) throw new Problem("not_acknowledged", `it arrived, but failed: ${error}\n${fix}`);
  if (ms >= ACK_MS) throw new Problem("late_ack", `it was acknowledged only after ${ms} ms. ${fix}`);
  return `acknowledged in ${ms} ms`;
}
