import type { Config } from "../app/config/load.ts";
import type { Environment } from "../core/environment.ts";
import { channelsIn, peopleIn } from "../app/policy.ts";
import { isUserId } from "../doors/slack/ids.ts";
import { startPlayground, type Playground, type PlaygroundOptions } from "../playground/index.ts";

export const TOOLS_ARE_REAL =
  "Slack is simulated here, but the tools are real: what you approve really happens.";

/** Starts a playground that has everyone and every channel that a config names. */
export function playgroundFor({ settings }: Config, options: PlaygroundOptions): Promise<Playground> {
  const people = peopleIn(settings);
  const workspace = {
    people: people.filter(isUserId).map((id) => ({ id })),
    groups: people
      .filter((entry) => !isUserId(entry))
      .map((entry) => (entry.startsWith("@") ? { handle: entry } : { id: entry })),
    channels: channelsIn(settings).map((entry) => (entry.startsWith("#") ? { name: entry } : { id: entry })),
  };
  // Slack would wait a minute to deliver again what was sent while the bot was restarting.
  return startPlayground({ workspace, retryDelaysMs: Array.from({ length: 120 }, () => 500), ...options });
}

/** The environment for a bot in a playground, which must never touch a real bot's Slack, Redis or port. */
export function playgroundEnvironment({ env }: Config, playground: Playground): Environment {
  return {
    LOG_LEVEL: "error",
    ...env,
    ...playground.env,
    REDIS_URL: undefined,
    PORT: undefined,
    HOST: undefined,
    PUBLIC_URL: undefined,
    METRICS_PORT: undefined,
  };
}
