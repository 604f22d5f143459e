import type { Agent, Command, PlanContext } from "../../core/planner.ts";
import type { Offer, Thread } from "../../core/thread.ts";
import { typedIn } from "../typed-words.ts";
import { readCommand } from "./commands.ts";
import { hasCommand, listsCommand } from "./help.ts";

/** A model cannot run a command. It writes one as inline code, and that gets a button for a person to press. */

const MOST_BUTTONS = 5;
const CODE = /(`+)([^`][^]*?)\1(?!`)/g;
/** A button's label holds 75 characters. Any that is invisible, or a blank to fill in, would make the label mislead. */
const SHOWABLE = /^(?!.*(?:…|\||  ))[^\p{C}\p{DI}\p{Zl}\p{Zp}]+$/u;
const LONGEST = 75;

/** For the system prompt. It depends on the agent alone, so that the provider can cache it. */
export function commandsInstruction(commands: readonly Command[], agent: Agent): string {
  const lines = commands
    .filter((command) => listsCommand(agent, command))
    .map(({ usage, summary, guidance = "" }) => `- \`${usage}\` ${summary}. ${guidance}`.trim());
  return [
    `People can type the commands below. You cannot run them. If one does what is asked and no tool of yours does, write it whole as inline code, with real values and in at most ${LONGEST} characters. It then gets a button: say that nothing happens until they press it.`,
    ...lines,
  ].join("\n");
}

/** A button for each whole command in a model's answer. Its label is the command. */
export function commandsOffered(
  commands: readonly Command[],
  answer: string,
  { agent, thread }: PlanContext,
): Offer[] {
  const spans = [...answer.matchAll(CODE)].flatMap(([, ticks, code = ""]) =>
    ticks === "`" ? code.trim() : [],
  );
  return [...new Set(spans)]
    .filter((line) => {
      if (line.length > LONGEST || !SHOWABLE.test(line)) return false;
      const { word, command, rest, isCommand } = readCommand(commands, line, agent);
      if (!isCommand || command?.name !== word || !hasCommand(agent, command)) return false;
      return !hasBlanks(command, line) && !mayBeSteered(rest, thread);
    })
    .slice(0, MOST_BUTTONS)
    .map((command) => ({ label: command, command }));
}

/** Whether a line lacks the words that its usage requires, or still has one of the usage's placeholders. */
function hasBlanks({ usage }: Command, line: string): boolean {
  const [, ...words] = line.split(" ");
  if (words.length === 0) return /^\S+ [^[]/.test(usage);
  const placeholders: string[] = usage.match(/[A-Z][A-Z.]+/g) ?? [];
  return words.some((word) => placeholders.includes(word) || /^\[|^<.*>$/.test(word));
}

/**
 * The gate trusts what a person typed more than what a model wrote, and a press counts as typing. So once the model has
 * read text from elsewhere, a button may not carry `key=value` arguments of its own making.
 */
function mayBeSteered(rest: string, thread: Thread): boolean {
  const start = rest.indexOf("=");
  if (start < 0) return false;
  const hasRead = thread.events.some(
    (event) =>
      event.type === "result" ||
      (event.type === "request" && Boolean(event.carried?.length)) ||
      ((event.type === "request" || event.type === "note") &&
        Boolean(event.earlier?.length || event.files?.length)),
  );
  return hasRead && !typedIn(thread)(rest.slice(start).replace(/ [\w-]+=/g, " "));
}
