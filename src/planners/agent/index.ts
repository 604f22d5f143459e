export { AgentPlanner, type Mind } from "./agent-planner.ts";
export type { Budget } from "./budget.ts";
export { newCommand, usageCommand } from "./commands.ts";
export { Ledger } from "./ledger.ts";
export { LineUp } from "./line-up.ts";
export { Stock } from "./stock.ts";
