import { LogLevel, type Logger as SlackLogger } from "@slack/web-api";
import { messageOf } from "../../core/errors.ts";
import type { Logger } from "../../core/logger.ts";

const ignore = (): void => {};

/** Passes on the SDK's warnings. Its debug lines hold whole messages, so they are dropped. */
export function slackLogger(logger: Logger): SlackLogger {
  const warn = (...said: unknown[]): void => logger.warn({ from: "slack" }, said.map(messageOf).join(" "));
  return {
    debug: ignore,
    info: ignore,
    warn,
    error: warn,
    setLevel: ignore,
    setName: ignore,
    getLevel: () => LogLevel.WARN,
  };
}
