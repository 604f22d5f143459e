import { decimalOf } from "../../core/decimal.ts";
import type { JsonObject } from "../../core/json.ts";
import { parametersOf } from "../../core/tools.ts";
import { didYouMean } from "../../core/words.ts";
import { isGroup } from "../../doors/slack/ids.ts";
import { findUndeclared } from "../../engine/gate/undeclared.ts";
import type { Flaw } from "../../engine/rules/check-arguments.ts";
import { policyFor } from "../../engine/rules/decide.ts";
import { choicesOf, schemasAt } from "../../engine/rules/schemas-at.ts";
import { originPaths, timeIn } from "../assumed.ts";
import type { CallCase, CallPattern, Case, RunCase } from "./schema.ts";
import { agentFor, sourceOfRule, toolsMatching, type Subject } from "./subject.ts";
import { holdsPart } from "./values.ts";

type Path = Flaw["path"];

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

function checkRequester(
  { settings, people }: Subject,
  { as = "", groups }: Pick<CallCase, "as" | "groups">,
): Flaw[] {
  const [, kind, name] = /^(client|schedule):(.+)$/.exec(as) ?? [];
  return [
    ...(isGroup(as)
      ? [{ path: ["as"], message: "Name a person here, and their groups under `groups`." }]
      : []),
    ...unknown(
      ["as"],
      kind ?? "",
      name,
      Object.keys(kind === "client" ? settings.clients : settings.schedules),
    ),
    ...groups.flatMap((group) => unknown(["groups"], "user group", group, people.filter(isGroup))),
  ];
}

function checkCall(
  subject: Subject,
  { call, with: args, at, totals, preview, origins, expect }: CallCase,
): Flaw[] {
  const { catalogue, policy } = subject;
  if (!catalogue.find(call)) return [noTool(subject, ["call"], call)];
  const own = policyFor(policy, call);
  const flawIf = (isWrong: unknown, path: Path, message: string): Flaw[] =>
    isWrong ? [{ path, message }] : [];
  const [totalNames, sources] = [
    policy.totals.map(({ name }) => name),
    policy.rules.map(({ need }) => need.source),
  ];
  return [
    ...checkArguments(subject, ["with"], call, args),
    ...flawIf(
      at !== undefined && timeIn(at) === undefined,
      ["at"],
      "Write a time such as 2027-12-24T09:30, which is UTC, or add an offset such as +01:00.",
    ),
    ...Object.entries(totals).flatMap(([name, amount]) => [
      ...unknown(["totals", name], "total", name, totalNames),
      ...flawIf(!decimalOf(amount), ["totals", name], "Write an amount, such as 1500.50."),
    ]),
    ...flawIf(
      preview !== undefined && !own.rules.some(({ need }) => need.preview),
      ["preview"],
      "No rule for this tool has a preview.",
    ),
    ...Object.entries(origins).flatMap(([name, suppliers]) => [
      ...flawIf(
        !originPaths(own).includes(name),
        ["origins", name],
        `No rule for this tool tests the origin of "${name}".${didYouMean(name, originPaths(own))}`,
      ),
      ...suppliers
        .filter((each) => each !== "requester" && each !== "nobody" && !catalogue.find(each))
        .map((each) => noTool(subject, ["origins", name], each)),
    ]),
    ...(expect.rules ?? []).flatMap((name) =>
      sourceOfRule(policy, name) ? [] : unknown(["expect", "rules"], "rule", name, sources),
    ),
  ];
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
  const hint = down
    ? ` ${down.problem}`
    : didYouMean(
        name,
        tools.map((tool) => tool.name),
      );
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
    return [
      {
        path,
        message: `"${name}" is never ${JSON.stringify(value)}. It can be: ${JSON.stringify(choices)}.`,
      },
    ];
  });
}
