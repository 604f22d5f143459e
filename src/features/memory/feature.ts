import type { Directory } from "../../core/directory.ts";
import type { Secrets } from "../../core/secrets.ts";
import type { Store } from "../../storage/index.ts";
import type { Feature } from "../feature.ts";
import { memoryCommands } from "./commands.ts";
import { Memories } from "./memories.ts";
import { memoryContext } from "./context.ts";
import { memorySection } from "./home.ts";

interface Deps {
  store: Store;
  directory: Directory;
  secrets: Secrets;
}

/** Remembers what people ask it to, and tells later runs. */
export function memoryFeature({ store, directory, secrets }: Deps): Feature {
  const memories = new Memories(store);
  const isPublic = (channel: string): Promise<boolean> =>
    directory.channel(channel).then(
      (known) => known.public,
      () => false,
    );
  return {
    commands: memoryCommands({ memories, directory, secrets, isPublic }),
    contextProviders: [memoryContext(memories, directory)],
    homeSections: [memorySection(memories)],
  };
}
