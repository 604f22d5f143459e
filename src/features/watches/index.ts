export { watchCommands, watchesAtHome } from "./commands.ts";
export { watchDesk } from "./desk.ts";
export { offerWatches, WATCH_INSTRUCTION } from "./offers.ts";
export { WATCH_DESK } from "./watch.ts";
