import type { ContextProvider } from "../../core/planner.ts";
import type { Uses } from "../dependencies.ts";
import { memoryText } from "./memories.ts";
import { isPersonal } from "./scopes.ts";
import { usableMemories } from "./usable.ts";

/** Points a run to the memories of its requester and its channel. */
export function memoryContext(deps: Uses<"store" | "directory">): ContextProvider {
  return async (request) => {
    const { requester } = request;
    // A client reads its answers outside Slack, where no channel's memory belongs.
    if (requester.kind === "client") return [];
    const user = requester.kind === "person" ? requester.id : undefined;
    const usable = await usableMemories(deps, request, user);
    const scopes = new Set(usable.map(({ scope }) => scope));
    const remarks = [...scopes].map(async (scope) => ({
      id: memoryText(scope).address.key,
      author: "memory",
      trusted: isPersonal(scope),
      text:
        user && isPersonal(scope)
          ? `${(await deps.directory.person(user)).name} (${user}), in their own words`
          : "this channel",
      recall: memoryText(scope).address.key,
    }));
    return Promise.all(remarks);
  };
}
