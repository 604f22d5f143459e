import { alertsConfig } from "../../features/alerts/config.ts";
import { auditConfig } from "../../features/audit/config.ts";
import { clientsConfig } from "../../features/clients/config.ts";
import { incidentsConfig } from "../../features/incidents/config.ts";
import { resultsConfig } from "../../features/results/config.ts";
import { runbooksConfig } from "../../features/runbooks/config.ts";
import { schedulesConfig } from "../../features/schedules/config.ts";
import { watchesConfig } from "../../features/watches/config.ts";

/** The features that have config keys of their own. */
export const FEATURE_CONFIGS = [
  runbooksConfig,
  alertsConfig,
  incidentsConfig,
  schedulesConfig,
  resultsConfig,
  watchesConfig,
  clientsConfig,
  auditConfig,
] as const;

type Level = "top" | "agent";

type KeysOf<Configs, At extends Level> = Configs extends readonly [
  infer First extends Record<At, object>,
  ...infer Rest,
]
  ? First[At] & KeysOf<Rest, At>
  : unknown;

/** The keys of all features, at the top of the config or in an agent. */
export function featureKeys<At extends Level>(level: At): KeysOf<typeof FEATURE_CONFIGS, At> {
  return Object.assign({}, ...FEATURE_CONFIGS.map((config) => config[level]));
}
