import type { Directory } from "../../core/directory.ts";
import type { HomeSection } from "../../core/outlet.ts";
import type { ContextProvider } from "../../core/planner.ts";
import { count } from "../../core/words.ts";
import { textKey, type Memories } from "./memories.ts";
import { isPersonal, scopesAt } from "./scopes.ts";

/** Points a run to the memories of its requester and its channel. */
export function memoryContext(memories: Memories, directory: Directory): ContextProvider {
  return async ({ requester, place }) => {
    // A client reads its answers outside Slack, where no channel's memory belongs.
    if (requester.kind === "client") return [];
    const user = requester.kind === "person" ? requester.id : undefined;
    const scopes = new Set((await memories.in(scopesAt(place, user))).map(({ scope }) => scope));
    const remarks = [...scopes].map(async (scope) => ({
      id: textKey(scope),
      author: "memory",
      trusted: isPersonal(scope),
      text:
        user && isPersonal(scope)
          ? `${(await directory.person(user)).name} (${user}), in their own words`
          : "this channel",
      recall: textKey(scope),
    }));
    return Promise.all(remarks);
  };
}

/** App Home is part of a person's direct messages with the bot, and shows what may surface there. */
export function memorySection(memories: Memories): (user: string) => Promise<HomeSection> {
  return async (user) => {
    const own = (await memories.by(user)).filter(({ scope }) => isPersonal(scope));
    const scopes = scopesAt({ channel: "", direct: true }, user);
    const rows: HomeSection["rows"] = own
      .filter(({ scope }) => scopes.includes(scope))
      .sort((a, b) => b.at - a.at)
      .map(({ id, text }) => ({ text, offer: { label: "Forget", command: `forget ${id}` } }));
    if (own.length > rows.length)
      rows.push({
        text: `${count(own.length - rows.length, "thing")} kept in private channels. Say “memories” there to see what.`,
      });
    return { title: "What I remember for you", rows };
  };
}
