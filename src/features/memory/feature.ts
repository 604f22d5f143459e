import type { Uses } from "../dependencies.ts";
import type { Feature } from "../feature.ts";
import { memoryCommands } from "./commands.ts";
import { memoryContext } from "./context.ts";
import { memorySection } from "./home.ts";

/** Remembers what people ask it to, and tells later runs. */
export function memoryFeature(deps: Uses<"store" | "directory" | "secrets">): Feature {
  return {
    commands: memoryCommands(deps),
    contextProviders: [memoryContext(deps)],
    homeSections: [memorySection(deps.store)],
  };
}
