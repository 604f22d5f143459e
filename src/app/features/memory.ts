import type { ConversationsInfoResponse } from "@slack/web-api";
import { Memories, memoryBriefer, memoryCommands, memorySection } from "../../workflows/memory/index.ts";
import type { Wiring } from "../features.ts";

export function addMemory({ hooks, store, directory, secrets, api }: Wiring): void {
  const memories = new Memories(store);
  const isPublic = (channel: string): Promise<boolean> =>
    api.call<ConversationsInfoResponse>("conversations.info", { channel }).then(
      (info) => info.channel?.is_private === false && !info.channel.is_mpim,
      () => false,
    );
  hooks.commands.push(...memoryCommands({ memories, directory, secrets, isPublic }));
  hooks.briefers.push(memoryBriefer(memories, directory));
  hooks.homeSections.push(memorySection(memories));
}
