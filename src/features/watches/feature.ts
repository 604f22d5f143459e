import type { Feature } from "../feature.ts";
import { watchCommands, watchesAtHome } from "./commands.ts";
import { watchConsumer } from "./handler.ts";
import { wakeWatches, type WatchDeps } from "./watch.ts";

/** Tells a person when a company files, or a price moves. */
export function watchesFeature(deps: WatchDeps): Feature {
  return {
    commands: watchCommands(deps),
    consumers: [watchConsumer(deps)],
    homeSections: [watchesAtHome(deps)],
    start: () => wakeWatches(deps.store),
  };
}
