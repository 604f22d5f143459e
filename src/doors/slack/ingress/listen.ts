import type { IncomingMessage, ServerResponse } from "node:http";
import {
  App,
  HTTPReceiver,
  type AppOptions,
  type BlockAction,
  type ReceiverEvent,
  type SlashCommand,
  type ViewSubmitAction,
} from "@slack/bolt";
import { messageOf } from "../../../core/errors.ts";
import type { Place } from "../../../core/request.ts";
import { threadOf, type Door } from "../door.ts";
import { answerSelfTest } from "../self-test/answer.ts";
import { recognise } from "../self-test/recognise.ts";
import { slackLogger } from "../slack-logger.ts";
import { asTyped } from "../text/wire.ts";
import { publishHome } from "../views/refresh.ts";
import { onClick } from "./clicks.ts";
import { onSubmit } from "./submissions.ts";
import { Socket } from "./socket.ts";
import { submitTyped } from "./submit-typed.ts";
import { withinAckDeadline, failFast } from "./ack-deadline.ts";
import { Messages, type MessageEvent } from "./messages.ts";

/** An app token selects Socket Mode, and a signing secret HTTP. */
export type SlackCredentials = { botToken: string; apiUrl?: string } & (
  | { appToken: string }
  | { signingSecret: string }
);

export interface Listener {
  /** In HTTP mode, handles `POST /slack/events`. */
  handle?: (request: IncomingMessage, response: ServerResponse) => void;
  /** Whether Slack can reach it. */
  ready(): boolean;
  stop(): Promise<void>;
}

/** Bolt acknowledges an event before any listener has seen it, so a message is stored ahead of Bolt's own handling. */
class DurableApp extends App {
  readonly #door: Door;
  readonly #messages: Messages;

  constructor(options: AppOptions, door: Door) {
    super(options);
    this.#door = door;
    this.#messages = new Messages(door);
  }

  override async processEvent(received: ReceiverEvent): Promise<void> {
    const selfTest = recognise(this.#door, received.body);
    if (selfTest) return answerSelfTest(this.#door, selfTest, received, "bot");
    const { event, is_ext_shared_channel: shared } = received.body as {
      event?: MessageEvent;
      is_ext_shared_channel?: boolean;
    };
    if (event?.type !== "message" && event?.type !== "app_mention") return super.processEvent(received);
    await withinAckDeadline(this.#messages.receive({ ...event, shared }));
    await received.ack();
  }
}

/** Starts taking mentions, direct messages, commands and clicks from Slack. */
export async function listen(door: Door, credentials: SlackCredentials): Promise<Listener> {
  const logger = slackLogger(door.logger);
  const slackApiUrl = credentials.apiUrl;
  const transport =
    "appToken" in credentials
      ? new Socket(credentials.appToken, slackApiUrl, door.logger)
      : new HTTPReceiver({ signingSecret: credentials.signingSecret, logger });
  const { botId, userId: botUserId } = door.workspace.self;
  const app = new DurableApp(
    {
      receiver: transport instanceof Socket ? transport.receiver : transport,
      logger,
      token: credentials.botToken,
      botId,
      botUserId,
      tokenVerificationEnabled: false,
      convoStore: false,
      clientOptions: { slackApiUrl },
    },
    door,
  );

  app.action<BlockAction>({ type: "block_actions" }, async ({ body, ack }) => {
    await failFast(door, body.response_url, () => onClick(door, body));
    await ack();
  });
  app.view<ViewSubmitAction>({ type: "view_submission" }, async ({ body, ack }) =>
    ack(await failFast(door, undefined, () => onSubmit(door, body))),
  );
  app.command(/./, async ({ command, ack }) => {
    await failFast(door, command.response_url, () => onCommand(door, command));
    await ack({ response_type: "ephemeral", text: "On it…" });
  });
  app.event("app_home_opened", async ({ event }) => {
    if (event.tab === "home") await publishHome(door, event.user);
  });
  app.error(async (error) =>
    door.logger.warn({ cause: messageOf(error) }, "could not handle something from Slack"),
  );

  if (transport instanceof HTTPReceiver)
    return { handle: transport.requestListener, ready: () => true, stop: async () => {} };
  await transport.open();
  return { ready: () => transport.isOpen, stop: () => transport.close() };
}

async function onCommand({ engine }: Door, command: SlashCommand): Promise<void> {
  const { channel_id: channel, user_id: user, trigger_id, response_url: privateUrl } = command;
  const place: Place = { channel, privateUrl, direct: channel.startsWith("D") };
  const requester = { kind: "person", id: user } as const;
  const text = asTyped(command.text).trim();
  const [id, thread] = [`command:${trigger_id}`, threadOf(place, user)];
  await submitTyped(engine, { id, thread, requester, place, text, at: Date.now() });
}
