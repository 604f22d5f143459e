import { decimalOf } from "../../core/decimal.ts";
import type { JsonObject } from "../../core/json.ts";
import { parametersOf } from "../../core/tools.ts";
import { didYouMean } from "../../core/words.ts";
import { isGroup } from "../../doors/slack/ids.ts";
import { findUndeclared } from "../../engine/gate/undeclared.ts";
import type { Flaw } from "../../engine/rules/check-arguments.ts";
import { policyFor } from "../../engine/rules/decide.ts";
import { choicesOf, schemasAt } from "../../engine/rules/schemas-at.ts";
import { originPaths } from "../assumed.ts";
import { timeIn } from "../time.ts";
import type { CallCase, CallPattern, Case, RunCase } from "./schema.ts";
import { agentFor, sourceOfRule, toolsMatching, type Subject } from "./subject.ts";
import { holdsPart } from "./values.ts";

type Path = Flaw["path"];

const TIME_FIX = "Write a time such as 2027-12-24T09:30, which is UTC, or add an offset such as +01:00.";

/** Finds the names in a case that stand for nothing. With one of those, it could pass without testing anything. */
export function checkCase(subject: Subject, given: Case): Flaw[] {
  return [
    ...checkPlace(subject, given),
    ...("alert" in given ? [] : checkRequester(subject, given)),
    ...("call" in given ? checkCall(subject, given) : checkRun(subject, given)),
  ];
}

function unknown(path: Path, kind: string, name: string | undefined, known: string[], fix = ""): Flaw[] {
  if (name === undefined || known.includes(name)) return [];
  return [{ path, message: `The config has no ${kind} "${name}".${didYouMean(name, known) || fix}` }];
}

function checkPlace(subject: Subject, given: Case): Flaw[] {
  const { settings, channels } = subject;
  const flaws = [
    ...unknown(["agent"], "agent", given.agent, Object.keys(settings.agents)),
    ...unknown(["channel"], "channel", given.channel, channels, " For any other channel, leave it out."),
  ];
  if (flaws.length > 0) return flaws;
  const agent = agentFor(subject, given);
  if (!("alert" in given))
    return agent ? [] : [{ path: ["channel"], message: "No agent works there. Give `agent` too." }];
  const alerts = settings.agents[agent?.name ?? ""]?.alerts ?? [];
  if (given.channel ? alerts.includes(given.channel) : alerts.length > 0) return [];
  return [
    { path: ["alert"], message: "No agent triages alerts there. Add a channel to an agent's `alerts`." },
  ];
}

function* checkRequester(
  { settings, people }: Subject,
  given: Pick<CallCase, "as" | "groups">,
): Iterable<Flaw> {
  const { as = "", groups } = given;
  const [, kind = "", name] = /^(client|schedule):(.+)$/.exec(as) ?? [];
  if (isGroup(as)) yield { path: ["as"], message: "Name a person here, and their groups under `groups`." };
  yield* unknown(["as"], kind, name, Object.keys(kind === "client" ? settings.clients : settings.schedules));
  for (const group of groups) yield* unknown(["groups"], "user group", group, people.filter(isGroup));
}

function* checkCall(subject: Subject, given: CallCase): Iterable<Flaw> {
  const { catalogue, policy } = subject;
  const { call, at, totals, preview, origins, expect } = given;
  if (!catalogue.find(call)) return yield noTool(subject, ["call"], call);
  yield* checkArguments(subject, ["with"], call, given.with);
  if (at !== undefined && timeIn(at) === undefined) yield { path: ["at"], message: TIME_FIX };

  const totalNames = policy.totals.map(({ name }) => name);
  for (const [name, amount] of Object.entries(totals)) {
    yield* unknown(["totals", name], "total", name, totalNames);
    if (!decimalOf(amount)) yield { path: ["totals", name], message: "Write an amount, such as 1500.50." };
  }

  const own = policyFor(policy, call);
  if (preview !== undefined && !own.rules.some(({ need }) => need.preview))
    yield { path: ["preview"], message: "No rule for this tool has a preview." };
  const tested = originPaths(own);
  for (const [name, suppliers] of Object.entries(origins)) {
    const path = ["origins", name];
    const message = `No rule for this tool tests the origin of "${name}".${didYouMean(name, tested)}`;
    if (!tested.includes(name)) yield { path, message };
    for (const each of suppliers)
      if (each !== "requester" && each !== "nobody" && !catalogue.find(each))
        yield noTool(subject, path, each);
  }

  const sources = policy.rules.map(({ need }) => need.source);
  for (const name of expect.rules ?? [])
    if (!sourceOfRule(policy, name)) yield* unknown(["expect", "rules"], "rule", name, sources);
}

function checkRun(subject: Subject, { results, expect }: RunCase): Flaw[] {
  const check = (list: Pick<CallPattern, "tool" | "with">[], ...within: Path): Flaw[] =>
    list.flatMap(({ tool, with: args }, index) => {
      const path = [...within, index];
      if (toolsMatching(subject, tool).length === 0) return [noTool(subject, path, tool)];
      return [...checkArguments(subject, path, tool, args), ...checkChoices(subject, path, tool, args)];
    });
  return [
    ...check(results, "results"),
    ...check(expect.calls ?? [], "expect", "calls"),
    ...check(expect.never, "expect", "never"),
  ];
}

function noTool({ tools, catalogue }: Subject, path: Path, name: string): Flaw {
  const down = catalogue.status().find((toolset) => toolset.problem && name.startsWith(`${toolset.name}.`));
  const names = tools.map((tool) => tool.name);
  const hint = down ? ` ${down.problem}` : didYouMean(name, names);
  return { path, message: `"${name}" names no listed tool.${hint}` };
}

function checkArguments(subject: Subject, path: Path, pattern: string, args: JsonObject): Flaw[] {
  const tools = toolsMatching(subject, pattern);
  const undeclared = tools.map(({ schema }) => findUndeclared(schema, args)?.join("."));
  const [name] = undeclared;
  if (name === undefined || undeclared.includes(undefined)) return [];
  const known = tools.flatMap(parametersOf).map((parameter) => parameter.name);
  return [{ path, message: `"${pattern}" has no argument "${name}".${didYouMean(name, known)}` }];
}

/** A `never` with a value that the tool does not take would always hold. */
function checkChoices(subject: Subject, path: Path, pattern: string, args: JsonObject): Flaw[] {
  return Object.entries(args).flatMap(([name, value]) => {
    const lists = toolsMatching(subject, pattern).flatMap((tool) => schemasAt(tool, name).map(choicesOf));
    const choices = lists.flatMap((list) => list ?? []);
    const isOpen = typeof value === "object" || lists.length === 0 || lists.includes(undefined);
    if (isOpen || choices.some((choice) => holdsPart(choice, value))) return [];
    const message = `"${name}" is never ${JSON.stringify(value)}. It can be: ${JSON.stringify(choices)}.`;
    return [{ path, message }];
  });
}
