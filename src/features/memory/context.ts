import type { Directory } from "../../core/directory.ts";
import type { ContextProvider } from "../../core/planner.ts";
import { memoryText, type Memories } from "./memories.ts";
import { isPersonal } from "./scopes.ts";
import { usableMemories } from "./usable.ts";

/** Points a run to the memories of its requester and its channel. */
export function memoryContext(memories: Memories, directory: Directory): ContextProvider {
  return async (request) => {
    const { requester } = request;
    // A client reads its answers outside Slack, where no channel's memory belongs.
    if (requester.kind === "client") return [];
    const user = requester.kind === "person" ? requester.id : undefined;
    const usable = await usableMemories({ memories, directory }, request, user);
    const scopes = new Set(usable.map(({ scope }) => scope));
    const remarks = [...scopes].map(async (scope) => ({
      id: memoryText(scope).address.key,
      author: "memory",
      trusted: isPersonal(scope),
      text:
        user && isPersonal(scope)
          ? `${(await directory.person(user)).name} (${user}), in their own words`
          : "this channel",
      recall: memoryText(scope).address.key,
    }));
    return Promise.all(remarks);
  };
}
