import type { Agent, Command } from "../../core/planner.ts";
import { plainWords, unwrapped, withFirstWordPlain } from "../../core/typed-text.ts";
import { helpCommand } from "./help.ts";
import { runCommand } from "./run-command.ts";
import { toolsCommand } from "./tools-command.ts";

/** A message, read as a command. */
export interface Reading {
  /** Its first word. */
  word: string;
  command?: Command;
  /** What the command gets. */
  rest: string;
  /** False if it only starts with a command's name, as "run the tests" does. */
  isCommand: boolean;
}

/** The features' commands, and those that every bot has. */
export function withBuiltIns(more: readonly Command[], hasModel: (agent: Agent) => boolean): Command[] {
  const others = [runCommand, toolsCommand, ...more];
  return [...others, helpCommand(others, hasModel)];
}

export function readCommand(commands: readonly Command[], text: string, agent: Agent): Reading {
  const line = withFirstWordPlain(unwrapped(text)) || "help";
  const [first = ""] = line.split(/\s/, 1);
  const word = plainWords(first)
    .toLowerCase()
    .replace(/[?:,]+$/, "");
  const bySentence = commands.find((command) => command.takesSentence?.(text, agent));
  if (bySentence) return { word, command: bySentence, rest: text, isCommand: true };
  // A mark that is still open quotes a command within a sentence, as in "`run a.b c=1` fails, why?".
  const command = /^[`*_"“'‘]/.test(first) ? undefined : commands.find(({ name }) => name === word);
  const after = line.slice(first.length).trim();
  const rest = command?.tidy?.(after) ?? plainWords(after);
  return { word, command, rest, isCommand: command !== undefined && (command.takes?.(rest) ?? rest === "") };
}
