import { App, LogLevel } from "@slack/bolt";
import { WebClient } from "@slack/web-api";
import { onTestFinished } from "vitest";
import { type PlaygroundOptions, startPlayground } from "../../src/playground/index.ts";

export const ALICE = { user: "U0ALICE", channel: "C0OPS" };

export const plain = (text) => ({ type: "plain_text", text });
export const section = (text) => ({ type: "section", text: { type: "mrkdwn", text } });
export const button = (label, more = {}) => ({
  type: "button",
  text: plain(label),
  action_id: label,
  ...more,
});
export const actions = (...elements) => ({ type: "actions", elements });
export const input = (id, element = {}, more = {}) => ({
  type: "input",
  block_id: id,
  label: plain(id),
  element: { type: "plain_text_input", action_id: "value", ...element },
  ...more,
});
export const option = (value) => ({ text: plain(value.toUpperCase()), value });
export const modal = (...blocks) => ({
  type: "modal",
  callback_id: "form",
  title: plain("Form"),
  submit: plain("Save"),
  blocks,
});

const silent = {
  debug() {},
  info() {},
  warn() {},
  error() {},
  setLevel() {},
  setName() {},
  getLevel: () => LogLevel.ERROR,
};

export const clientOptions = ({ env }) => ({
  slackApiUrl: env.SLACK_API_URL,
  retryConfig: { retries: 0 },
  rejectRateLimitedCalls: true,
  logger: silent,
});

/** A playground for one test, and Slack's own client pointed at it. */
export async function open(options: PlaygroundOptions = {}) {
  const playground = await startPlayground({ rateLimits: false, ...options });
  onTestFinished(() => playground.close());
  const client: any = new WebClient(playground.env.SLACK_BOT_TOKEN, clientOptions(playground));
  return { playground, slack: playground.slack, client };
}

/** Connects a real Bolt app in Socket Mode. `bodies` fills with all that it receives. */
export async function connectBolt(playground, listen: (app: any) => void = () => {}) {
  const app = new App({
    token: playground.env.SLACK_BOT_TOKEN,
    appToken: playground.env.SLACK_APP_TOKEN,
    socketMode: true,
    ignoreSelf: false,
    deferInitialization: true,
    logger: silent,
    clientOptions: clientOptions(playground),
  });
  const bodies: any[] = [];
  app.use(async ({ body, next }) => {
    bodies.push(body);
    await next();
  });
  listen(app);
  await app.init();
  await app.start();
  onTestFinished(() => app.stop());
  return { app, bodies };
}

/** The error code with which Slack refused a call, or "ok". */
export const outcome = (call: Promise<unknown>) =>
  call.then(
    () => "ok",
    (error) => error.data?.error ?? error.code,
  );
