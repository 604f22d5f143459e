import { randomBytes } from "node:crypto";

export const TEAM = { id: "T0PLAY", domain: "playground" };

export const BOT = { userId: "U0BOT", botId: "B0BOT", appId: "A0BOT", name: "countersign" };

/** The fields that mark a message as the bot's own. */
export const BY_BOT = { user: BOT.userId, bot_id: BOT.botId, app_id: BOT.appId };

/** Slack still sends this deprecated token in every payload. */
export const VERIFICATION_TOKEN = "playground";

export const DEFAULT_SCOPES = [
  "app_mentions:read",
  "channels:history",
  "channels:read",
  "chat:write",
  "commands",
  "files:read",
  "files:write",
  "groups:history",
  "groups:read",
  "im:history",
  "im:write",
  "mpim:history",
  "mpim:read",
  "reactions:write",
  "usergroups:read",
  "users:read",
  "users:read.email",
];

export const newId = (prefix: string): string => prefix + randomBytes(6).toString("hex").toUpperCase();

export const newSecret = (): string => randomBytes(16).toString("hex");

export const newCredentials = () => ({
  botToken: `xoxb-playground-${newSecret()}`,
  appToken: `xapp-playground-${newSecret()}`,
  signingSecret: newSecret(),
  webhookSecret: newSecret(),
  /** Whoever has it can read the page, and act as anyone. */
  pageKey: newSecret(),
});
export type Credentials = ReturnType<typeof newCredentials>;
