import type { HomeSection } from "../../core/outlet.ts";
import { count } from "../../core/words.ts";
import type { Store } from "../../storage/index.ts";
import { memoriesBy } from "./memories.ts";
import { isPersonal, scopesAt } from "./scopes.ts";

/** App Home is part of a person's direct messages with the bot, so it shows the same memories. */
export function memorySection(store: Store): (user: string) => Promise<HomeSection> {
  return async (user) => {
    const own = (await memoriesBy(store, user)).filter(({ scope }) => isPersonal(scope));
    const scopes = scopesAt({ channel: "", direct: true }, user);
    const rows: HomeSection["rows"] = own
      .filter(({ scope }) => scopes.includes(scope))
      .sort((a, b) => b.at - a.at)
      .map(({ id, text }) => ({ text, offer: { label: "Forget", command: `forget ${id}` } }));
    if (own.length > rows.length)
      rows.push({
        text: `${count(own.length - rows.length, "thing")} kept in private or shared channels. Say “memories” there to see what.`,
      });
    return { title: "What I remember for you", rows };
  };
}
