import type { Condition, Policy, Rule } from "../core/policy.ts";
import { hasEnded } from "../engine/rules/during.ts";
import type { Finding } from "./findings.ts";

const UNTESTED = "No rule tests it, so cards show it but it limits nothing.";

/** What is valid in the rules, but probably not what was meant. */
export function ruleWarnings({ rules, totals }: Policy, now: number): Finding[] {
  const tested = new Set(rules.flatMap((rule) => rule.totals.map(({ total }) => total.name)));
  const untested = totals.filter(({ name }) => !tested.has(name));
  return [
    ...rules.flatMap((rule) =>
      warningsAbout(rule, now).map((warning): Finding => ["warn", rule.need.source, warning]),
    ),
    ...untested.map(({ name }): Finding => ["warn", `total ${name}`, UNTESTED]),
  ];
}

function warningsAbout({ decision, when, totals, during }: Rule, now: number): string[] {
  const ended = during?.only?.every((period) => hasEnded(period, now))
    ? ["Its `during` has ended, so it no longer matches anything."]
    : [];
  if (decision !== "allow") return ended;
  const summed = totals.flatMap(({ total }) => total.sum ?? []);
  const unbounded = [
    ...new Set([...Object.keys(when).filter((path) => hasUpperBound(when[path])), ...summed]),
  ]
    .filter(
      (path) => (when[path]?.gt ?? when[path]?.gte ?? when[path]?.oneOf ?? when[path]?.matches) === undefined,
    )
    .map((path) => `"${path}" has no lower bound, so -5000000 runs unasked too. Add one, such as \`gt: 0\`.`);
  const unlimited = totals
    .filter(({ bounds }) => !hasUpperBound(bounds))
    .map(
      ({ total }) => `The total "${total.name}" has no upper bound here, so it limits nothing. Add \`lte\`.`,
    );
  return [...ended, ...unbounded, ...unlimited];
}

function hasUpperBound({ lt, lte }: Condition = {}): boolean {
  return (lt ?? lte) !== undefined;
}
