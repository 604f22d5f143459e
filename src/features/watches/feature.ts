import { isAmong, whyRefused } from "../../core/directory.ts";
import type { Agent } from "../../core/planner.ts";
import type { Policy } from "../../core/policy.ts";
import type { Feature } from "../feature.ts";
import { watchCommands, watchesAtHome } from "./commands.ts";
import { watchConsumer } from "./handler.ts";
import { wakeWatches, type WatchDeps } from "./watch.ts";

interface Deps extends Omit<WatchDeps, "isAdmin" | "isWelcome"> {
  agents: readonly Agent[];
  policy: Pick<Policy, "admins" | "guests">;
}

/** Tells a person when a company files, or a price moves. */
export function watchesFeature({ agents, policy: { admins, guests }, ...given }: Deps): Feature {
  const { directory } = given;
  const named = [...guests, ...agents.flatMap(({ dm }) => (Array.isArray(dm) ? dm : []))];
  const deps: WatchDeps = {
    ...given,
    isAdmin: (user) => isAmong(directory, user, admins),
    isWelcome: async (user) => !whyRefused(await directory.person(user), named),
  };
  return {
    commands: watchCommands(deps),
    consumers: [watchConsumer(deps)],
    homeSections: [watchesAtHome(deps)],
    start: () => wakeWatches(deps.store),
  };
}
