import type { Uses } from "../dependencies.ts";
import type { Feature } from "../feature.ts";
import { grantCommands } from "./grants.ts";
import { pauseCommands } from "./pause.ts";

/** The commands that pause the bot and take back what was allowed. */
export function controlsFeature({ engine: { controls }, directory }: Uses<"engine" | "directory">): Feature {
  return { commands: [...grantCommands(controls, directory), ...pauseCommands(controls)] };
}
