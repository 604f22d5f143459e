export { AgentPlanner, type Mind } from "./agent-planner.ts";
export { newCommand, usageCommand } from "./commands.ts";
export { Ledger } from "./ledger.ts";
export { LineUp } from "./line-up.ts";
export { Stock } from "./stock.ts";
