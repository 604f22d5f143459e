import { Problem } from "../../core/errors.ts";
import { digest } from "../../core/ids.ts";
import type { Request } from "../../core/request.ts";
import type { Step } from "../../core/thread.ts";
import type { Store } from "../../storage/index.ts";
import type { Uses } from "../dependencies.ts";
import { lineOf, memoriesBy, removeMemories, type Scoped } from "./memories.ts";
import { comparable, unwantedIn } from "./phrases.ts";
import { isPersonal } from "./scopes.ts";
import { usableMemories } from "./usable.ts";

const NO_SUCH = "I keep no such memory for you or for this channel, so I did nothing. `memories` lists them.";

/** Deletes at once only what the message names exactly. Deleting is final, so anything else is confirmed first. */
export async function forget(
  deps: Uses<"store" | "directory">,
  user: string,
  request: Request,
): Promise<Step> {
  const { store } = deps;
  const unwanted = unwantedIn(request.text);
  if (!unwanted) throw new Problem("no_memory", "Say which, as in `forget 1a2b3c`. `memories` lists them.");
  const [here, written] = await Promise.all([usableMemories(deps, request, user), memoriesBy(store, user)]);
  const own = written.filter(({ scope }) => isPersonal(scope));
  if ("all" in unwanted) return forgetAll(store, own, unwanted.code);

  // An id finds a person's own memory from anywhere. Words are matched only against those that may be shown here.
  const match =
    "id" in unwanted ? [...here, ...own].find(({ id }) => id === unwanted.id) : byWords(here, unwanted.words);
  if (!match) throw new Problem("no_memory", NO_SUCH);
  if ("words" in unwanted && comparable(match.text) !== unwanted.words)
    return confirmation(`Do you mean this one?\n${lineOf(match)}\n\n`, "Forget", `forget ${match.id}`);
  await removeMemories(store, [match]);
  // The answer never repeats a memory, which may be from somewhere more private than here.
  return { text: `I have forgotten \`${match.id}\`.` };
}

async function forgetAll(store: Store, own: Scoped[], given: string | undefined): Promise<Step> {
  if (own.length === 0) return { text: "I keep nothing for you.", private: true };
  // The code is a digest of these memories' ids, so the button deletes neither another person's nor later ones.
  const ids = own.map(({ id }) => id).sort();
  const code = digest(ids.join()).slice(0, 6);
  if (given !== code) {
    const question = `Delete all that I keep for you, ${own.length} in all? That cannot be undone. `;
    return confirmation(question, "Forget everything", `forget everything ${code}`);
  }
  await removeMemories(store, own);
  return { text: "I have forgotten all that I kept for you. Channels keep what was remembered for them." };
}

function confirmation(question: string, label: string, command: string): Step {
  return {
    text: `${question}I have done nothing yet. To go ahead, say \`${command}\`.`,
    offers: [{ label, command }],
    private: true,
  };
}

function byWords(memories: Scoped[], words: string): Scoped | undefined {
  const holding = memories.filter(({ text }) => comparable(text).includes(words));
  const exact = holding.filter(({ text }) => comparable(text) === words);
  const matches = exact.length > 0 ? exact : holding;
  if (matches.length <= 1) return matches[0];
  throw new Problem(
    "several_memories",
    `Several match. Say \`forget ID\` for one of them:\n${matches.map(lineOf).join("\n")}`,
  );
}
