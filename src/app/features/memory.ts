import { Memories, memoryBriefer, memoryCommands, memorySection } from "../../workflows/memory/index.ts";
import type { Wiring } from "../features.ts";

export function addMemory({ hooks, store, directory, secrets }: Wiring): void {
  const memories = new Memories(store);
  const isPublic = (channel: string): Promise<boolean> =>
    directory.channel(channel).then(
      (known) => known.public,
      () => false,
    );
  hooks.commands.push(...memoryCommands({ memories, directory, secrets, isPublic }));
  hooks.briefers.push(memoryBriefer(memories, directory));
  hooks.homeSections.push(memorySection(memories));
}
