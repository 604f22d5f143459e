import { neededParameters, parametersOf, type Catalogue } from "../../core/tools.ts";
import { didYouMean } from "../../core/words.ts";
import { expressionsIn, faultIn } from "./expressions.ts";
import { callsOf, type Instruction, type Runbook } from "./runbook.ts";

type Fault = { path: (string | number)[]; message: string };

/** Finds, at start-up, the mistakes that would otherwise show in the middle of an outage. */
export function checkRunbook(runbook: Runbook, catalogue: Catalogue): Fault[] {
  const names = new Set(["labels", "annotations", "verdict"]);
  const check = (path: Fault["path"], expressions: (string | undefined)[]): Fault[] =>
    expressions.flatMap((expression) => {
      const message = expression === undefined ? undefined : faultIn(expression, names);
      return message ? [{ path, message }] : [];
    });

  const faults = check(["with"], expressionsIn(runbook.with));
  for (const [index, step] of runbook.steps.entries()) {
    const at = ["steps", index];
    faults.push(
      ...check([...at, "if"], [step.if]),
      ...(["say", "with", "end"] as const).flatMap((key) => check([...at, key], expressionsIn(step[key]))),
      ...toolFaults(runbook, step, catalogue).map((message) => ({ path: at, message })),
    );
    for (const { name } of callsOf(step)) if (name) names.add(name);
    faults.push(...check([...at, "until"], [step.until]));
  }
  return faults;
}

function toolFaults(runbook: Runbook, step: Instruction, catalogue: Catalogue): string[] {
  const status = catalogue.status();
  return callsOf(step).flatMap(({ tool: name }) => {
    const tool = catalogue.find(name);
    if (!tool) {
      if (status.some((toolset) => toolset.problem && name.startsWith(`${toolset.name}.`))) return [];
      const known = catalogue.list(status.map((toolset) => toolset.name));
      return [`"${name}" names no listed tool.${didYouMean(name, known)}`];
    }
    if (step.get && !tool.readOnly) return [`"${name}" is not under read_only, so use \`call\` for it.`];
    const takes = parametersOf(tool).map((parameter) => parameter.name);
    const given = { ...runbook.with, ...step.with };
    return [
      ...Object.keys(step.with ?? {})
        .filter((key) => takes.length > 0 && !takes.includes(key))
        .map((key) => `"${name}" takes no "${key}".${didYouMean(key, takes)}`),
      ...neededParameters(tool)
        .filter(({ name: key }) => !(key in given))
        .map(({ name: key }) => `"${name}" needs "${key}". Add it under \`with\`.`),
    ];
  });
}
