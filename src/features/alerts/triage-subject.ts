import type { Subject } from "./probes.ts";

/** What a triage run is given about its alert. */
export type TriageInput = Subject & {
  title: string;
  pagerduty?: string;
  lastTime?: { url: string; at: number };
  runbook?: string;
  hasModel: boolean;
};
