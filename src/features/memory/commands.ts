import { orProblem, Problem } from "../../core/errors.ts";
import { digest } from "../../core/ids.ts";
import { privateError, type Command, type PlanContext } from "../../core/planner.ts";
import type { Step } from "../../core/thread.ts";
import { isPublic } from "../../core/visibility.ts";
import type { Uses } from "../dependencies.ts";
import { forget } from "./forget.ts";
import { addMemory, lineOf } from "./memories.ts";
import { factIn, unwantedIn } from "./phrases.ts";
import { everywhere, inDirect, isPersonal, ofChannel, onlyIn } from "./scopes.ts";
import { isInternal, usableMemories } from "./usable.ts";

const LONGEST = 500;
const ASKS_FOR_LIST = /^\s*(?:memory|what do you remember(?: about me)?)[?.!\s]*$/i;

type MemoryDeps = Uses<"store" | "directory" | "secrets">;

type Handler = (deps: MemoryDeps, user: string, context: PlanContext) => Promise<Step>;

/** Code handles these and no model does, so only a person's own message can write or delete a memory. */
export function memoryCommands(deps: MemoryDeps): Command[] {
  // They are also left out of the model's transcript, or a deleted memory would still be in it.
  const handledBy =
    (handle: Handler) =>
    async (_rest: string, context: PlanContext): Promise<Step> => {
      const { requester, quiet } = context.run.request;
      const result =
        requester.kind === "person" && !quiet
          ? await orProblem(handle(deps, requester.id, context))
          : new Problem("not_a_person", "Only a person in Slack can use memory.");
      const step = result instanceof Problem ? privateError(result.message) : result;
      return { ...step, private: true, unheard: true };
    };
  return [
    {
      name: "remember",
      usage: "remember [for this channel] that …",
      example: "remember that I own checkout",
      group: "Memory",
      summary: "keeps a fact for later conversations",
      takesSentence: (text) => factIn(text) !== undefined,
      next: handledBy(remember),
    },
    {
      name: "memories",
      usage: "memories",
      group: "Memory",
      summary: "lists what is remembered here",
      takesSentence: (text) => ASKS_FOR_LIST.test(text),
      next: handledBy(list),
    },
    {
      name: "forget",
      usage: "forget ID|that …|everything",
      example: "forget that I own checkout",
      group: "Memory",
      summary: "deletes a memory, or all of your own",
      takesSentence: (text) => unwantedIn(text) !== undefined,
      next: handledBy((_deps, user, { run }) => forget(deps, user, run.request)),
    },
  ];
}

const remember: Handler = async (deps, user, { run }) => {
  const { channel, direct, privateUrl } = run.request.place;
  const { text = "", shared } = factIn(run.request.text) ?? {};
  if (text === "") throw new Problem("no_fact", "Say what to keep, as in `remember that I own checkout`.");
  if (text.length > LONGEST)
    throw new Problem("long_fact", `A memory can be ${LONGEST} characters at most. Shorten it.`);
  if (deps.secrets.maskSecretsAndTokens(text) !== text)
    throw new Problem("secret_fact", "That seems to hold a secret, so I did not keep it.");

  let [scope, where] = [inDirect(user), "in our direct messages only"];
  if (!direct) {
    if (shared) [scope, where] = [ofChannel(channel), "for everyone in this channel, and nowhere else"];
    else if (
      (await isPublic(deps.directory, run.request.place).catch(() => false)) &&
      (await isInternal(deps.directory, run.request))
    )
      [scope, where] = [everywhere(user), "wherever you ask me"];
    else [scope, where] = [onlyIn(user, channel), "when you ask me in this channel only"];
  }
  const { name: author } = await deps.directory.person(user);
  const { id } = await addMemory(deps.store, scope, {
    id: digest(run.id).slice(0, 6),
    text,
    by: user,
    author,
    at: run.request.at,
  });
  return {
    text: `I will remember this ${where}:\n\n> ${text}\n\nTo undo that, say \`forget ${id}\`.`,
    // A button under a private answer acts in direct messages, where a channel's memory cannot be reached.
    offers: shared && privateUrl ? [] : [{ label: "Forget", command: `forget ${id}` }],
  };
};

const list: Handler = async (deps, user, { run }) => {
  const here = await usableMemories(deps, run.request, user);
  const groups = Object.entries({
    "For you": here.filter(({ scope }) => isPersonal(scope)),
    "For this channel": here.filter(({ scope }) => !isPersonal(scope)),
  }).flatMap(([title, some]) => (some.length > 0 ? `**${title}**\n${some.map(lineOf).join("\n")}` : []));
  const text =
    groups.length > 0
      ? `${groups.join("\n\n")}\n\nSay \`forget ID\` to delete one.`
      : "Nothing is remembered here. Say `remember that …` to keep something.";
  return { text };
};
