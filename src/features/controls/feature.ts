import type { Directory } from "../../core/directory.ts";
import type { Controls } from "../../engine/index.ts";
import { controlCommands } from "./commands.ts";
import type { Feature } from "../feature.ts";

/** The commands that pause the bot and take back what was allowed. */
export function controlsFeature({
  controls,
  directory,
}: {
  controls: Controls;
  directory: Directory;
}): Feature {
  return { commands: controlCommands(controls, directory) };
}
