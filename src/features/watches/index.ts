export { watchCommands, watchesAtHome } from "./commands.ts";
export { watchConsumer } from "./handler.ts";
export { offerWatches, WATCH_INSTRUCTION } from "./offers.ts";
export { wakeWatches } from "./watch.ts";
