import { Memories, memoryContext, memoryCommands, memorySection } from "../../features/memory/index.ts";
import type { Wiring } from "../features.ts";

export function addMemory({ hooks, store, directory, secrets }: Wiring): void {
  const memories = new Memories(store);
  const isPublic = (channel: string): Promise<boolean> =>
    directory.channel(channel).then(
      (known) => known.public,
      () => false,
    );
  hooks.commands.push(...memoryCommands({ memories, directory, secrets, isPublic }));
  hooks.contextProviders.push(memoryContext(memories, directory));
  hooks.homeSections.push(memorySection(memories));
}
