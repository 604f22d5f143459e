import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Config } from "../../app/config/load.ts";
import { loadFeatures } from "../../app/features.ts";
import { createLogger } from "../../app/logger.ts";
import { openRedis } from "../../app/redis.ts";
import type { AuditRecord } from "../../core/audit.ts";
import type { Directory } from "../../core/directory.ts";
import type { Model } from "../../core/model.ts";
import type { Board, Delivery, Outlet } from "../../core/outlet.ts";
import type { Planner } from "../../core/planner.ts";
import { threadOf } from "../../doors/slack/door.ts";
import { Engine } from "../../engine/index.ts";
import type { Cleanup } from "../../features/feature.ts";
import { CommandPlanner } from "../../planners/command/command-planner.ts";
import type { CaseToolbox } from "./case-toolbox.ts";
import type { Subject } from "./subject.ts";

/** Takes the plain words for an agent that has no model. */
export const NO_MODEL_PLANNER: Planner = { name: "no model", accepts: () => true, next: async () => ({}) };

export interface CaseBot {
  engine: Engine;
  /** All that people would have been sent, in order. */
  deliveries: Delivery[];
  records: AuditRecord[];
  idle(): Promise<boolean>;
}

interface Parts {
  toolbox: CaseToolbox;
  directory: Directory;
  models: ReadonlyMap<string, Model>;
}

/** Runs the real engine and features with no Slack, on a Redis of their own that starts empty and is then deleted. */
export async function withCaseBot<T>(
  config: Config,
  { agents, policy }: Subject,
  { toolbox, directory, models }: Parts,
  use: (bot: CaseBot) => Promise<T>,
): Promise<T> {
  const { secrets } = config;
  const data = await mkdtemp(join(tmpdir(), "countersign-test-"));
  const closers: Cleanup[] = [() => rm(data, { recursive: true, force: true })];
  const onStop = (close: Cleanup): void => void closers.push(close);
  try {
    // No other variable is passed on, so neither REDIS_URL nor a telemetry endpoint is reached.
    const env = { PATH: config.env.PATH };
    const logger = createLogger(config.env.LOG_LEVEL ?? "silent", secrets);
    const redis = await openRedis(env, data, logger);
    onStop(() => redis.close());
    const leaseMs = config.settings.takeover_after;
    const shared = { toolbox, directory, agents, policy, logger };
    const dispatcher = await redis.openDispatcher(leaseMs);
    const engine = new Engine({ ...shared, store: redis.store, dispatcher, secrets, leaseMs });
    const settings = { ...config.settings, clients: {}, alert_webhooks: {} };
    const added = await loadFeatures(
      { ...config, settings, env },
      { ...shared, engine, redis, models, board, idOf: (entry) => entry, playground: true, onStop },
    );
    const deliveries: Delivery[] = [];
    const records: AuditRecord[] = [];
    engine.observe((events) =>
      records.push(...events.flatMap((event) => (event.kind === "audited" ? [event.record] : []))),
    );
    const planners = [new CommandPlanner(added.commands, () => true), ...added.planners, NO_MODEL_PLANNER];
    // The features' background work, such as schedules, is not started.
    await engine.start({ ...added, planners, outlet: outletTo(deliveries) });
    onStop(() => engine.close());
    return await use({ engine, deliveries, records, idle: () => redis.idle() });
  } finally {
    for (const close of closers.reverse()) await close();
  }
}

function outletTo(deliveries: Delivery[]): Outlet {
  return {
    deliver: async (delivery) => void deliveries.push(delivery),
    startProgress: () => ({ draft() {}, call() {}, end: async () => undefined }),
    acknowledge() {},
    download: () => Promise.reject(new Error("A case has no files.")),
    lookUpFile: async () => [],
    earlier: async () => [],
  };
}

/** A case has one thread, which every panel opens. */
export const placeIn = (channel: string): { channel: string; thread: string } => ({ channel, thread: "1" });

const board: Board = {
  open: async (_id, { channel }) => placeIn(channel),
  update: async () => {},
  threadAt: (place) => threadOf(place, ""),
  linkTo: async () => "",
  appPosts: async () => [],
  peoplesPosts: async () => [],
};
