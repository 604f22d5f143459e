import type { z } from "zod";
import type { Selector } from "../core/policy.ts";
import type { Flaw } from "../engine/index.ts";

/** Throws an error that gives the file and line of each flaw, if there are any. */
export type Reject = (flaws: Flaw[]) => void;

/** Zod types an object with no keys as one that forbids all keys, so that index signature is dropped. */
type Values<Keys extends z.ZodRawShape> = {
  [Key in keyof z.output<z.ZodObject<Keys>> as string extends Key ? never : Key]: z.output<
    z.ZodObject<Keys>
  >[Key];
};

/** A feature's own keys, and the few that every feature may read. */
type Settings<Top extends z.ZodRawShape, Agent extends z.ZodRawShape> = Values<Top> & {
  agents: Record<string, Values<Agent> & { toolsets: string[] }>;
  rules: { requesters: Selector }[];
};

interface FeatureConfig<Top extends z.ZodRawShape, Agent extends z.ZodRawShape> {
  /** Keys at the top of the config. */
  top: Top;
  /** Keys in each agent. */
  agent: Agent;
  /** The channels that its keys name. They are looked up at the start. */
  channels?: (settings: Settings<Top, Agent>) => (string | undefined)[];
  /** The people that its keys name. */
  people?: (settings: Settings<Top, Agent>) => (string | undefined)[];
  /** What is wrong between its keys and the rest of the config. */
  flaws?: (settings: Settings<Top, Agent>) => Flaw[];
}

/** Declares a feature's config keys. Every command loads a `config.ts`, so it must not import the feature's code. */
export function defineConfig<Top extends z.ZodRawShape, Agent extends z.ZodRawShape>(
  config: FeatureConfig<Top, Agent>,
): FeatureConfig<Top, Agent> {
  return config;
}

export type SettingsOf<Config extends { top: z.ZodRawShape; agent: z.ZodRawShape }> = Settings<
  Config["top"],
  Config["agent"]
>;

export function flawsOf(error: z.ZodError | undefined, within: Flaw["path"] = []): Flaw[] {
  return (error?.issues ?? []).map((issue) => ({
    path: [
      ...within,
      ...(issue.path as Flaw["path"]),
      ...(issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : []),
    ],
    message: issue.code === "invalid_key" ? (issue.issues[0]?.message ?? issue.message) : issue.message,
    also: issue.code === "custom" ? (issue.params?.also as Flaw["also"]) : undefined,
  }));
}
