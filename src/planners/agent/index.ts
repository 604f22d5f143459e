export { AgentPlanner, type AgentSetup } from "./agent-planner.ts";
export { newCommand, usageCommand } from "./commands.ts";
export { UsageTracker } from "./usage-tracker.ts";
export { ModelWithFallback } from "./model-with-fallback.ts";
export { BlobCache } from "./blob-cache.ts";
export type { BreakdownDeps } from "./usage-breakdown.ts";
