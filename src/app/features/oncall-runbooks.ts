import { parseAssignments } from "../../planners/command/assignments.ts";
import { runbookCommand, runbookPlanner } from "../../planners/runbook/runbook-planner.ts";
import type { Labels, Runbook } from "../../planners/runbook/runbook.ts";
import { loadRunbooks } from "../config/runbook-file.ts";
import type { Wiring } from "../features.ts";

export function addRunbooks({ config, hooks, toolbox }: Wiring): Runbook[] {
  const books = loadRunbooks(config, toolbox);
  hooks.planners.push(runbookPlanner(books));
  hooks.commands.push(runbookCommand(books, readLabels));
  return books;
}

function readLabels(text: string): Labels {
  return Object.fromEntries(parseAssignments(text).map(({ key, value }) => [key.toLowerCase(), value]));
}
