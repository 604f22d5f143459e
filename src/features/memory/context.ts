import type { Request } from "../../core/request.ts";
import type { ContextProvider } from "../../engine/index.ts";
import type { Uses } from "../dependencies.ts";
import { memoryList, memoryText } from "./memories.ts";
import { isPersonal, scopesAt } from "./scopes.ts";
import { usableMemories } from "./usable.ts";

/** Points a run to the memories of its requester and its channel. */
export function memoryContext(deps: Uses<"store" | "directory">): ContextProvider {
  const provide: ContextProvider = async (request, { preloaded }) => {
    const { requester } = request;
    // A client reads its answers outside Slack, where no channel's memory belongs.
    if (requester.kind === "client") return [];
    const user = userOf(request);
    const usable = await usableMemories(deps, request, user, preloaded);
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
  provide.reads = (request) => scopesAt(request.place, userOf(request)).map(memoryList);
  return provide;
}

function userOf({ requester }: Request): string | undefined {
  return requester.kind === "person" ? requester.id : undefined;
}
