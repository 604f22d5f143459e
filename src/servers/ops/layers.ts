import { fillPlaceholders } from "./placeholders.ts";
import type { EnvironmentLayer, Labels } from "./settings.ts";

type Given<Key extends keyof EnvironmentLayer> = NonNullable<EnvironmentLayer[Key]>;

/** What the settings say of one service in one environment, with the defaults applied. */
export interface EnvironmentSettings {
  health_url?: string;
  labels?: Labels;
  error_rate_query?: string;
  kubernetes?: Given<"kubernetes"> & { namespace: string; deployment: string };
  github?: Given<"github">;
  commands: { [Name in keyof Given<"commands">]?: string[] };
  min_replicas: number;
  max_replicas: number;
}

/** Each layer overrides those before it, key by key, also within `kubernetes` and `commands`. A null takes a key away. */
export function mergeLayers(
  layers: (EnvironmentLayer | undefined)[],
  names: { service: string; environment: string },
): EnvironmentSettings {
  const merged = layers.reduce<EnvironmentLayer>((below, layer) => {
    const both = <Key extends "kubernetes" | "commands">(key: Key) =>
      layer?.[key] && { [key]: { ...below[key], ...layer[key] } };
    return { ...below, ...layer, ...both("kubernetes"), ...both("commands") };
  }, {});
  const filled = JSON.parse(JSON.stringify(merged), (_, value: unknown) =>
    typeof value === "string" ? fillPlaceholders(value, names) : (value ?? undefined),
  ) as Partial<EnvironmentSettings>;
  if (filled.kubernetes) filled.kubernetes.deployment ??= names.service;
  return { commands: {}, min_replicas: 1, max_replicas: 50, ...filled };
}
