import type { Claim } from "./claims.ts";
import type { Evidence } from "./evidence.ts";
import { subjectOf } from "./facts.ts";
import { isRate } from "./glossary.ts";
import { monthsBetween } from "./periods.ts";

export const COMPOUND = /cagr|compound|annuali[sz]ed|(?:a|per) year(?! (?:earlier|ago|before))/i;

export const valueOf = ({ match }: Evidence): number => match.value;
export const shown = (each: Evidence): string => String(Number(valueOf(each).toPrecision(12)));
export const sameTime = (a: Evidence, b: Evidence): boolean =>
  a.when.order === b.when.order && (a.when.span === b.when.span || !a.when.span || !b.when.span);
export const sameOwner = (a: Evidence, b: Evidence): boolean =>
  subjectOf(a) === subjectOf(b) && a.segment === b.segment;

export function derived(
  operands: [Evidence, ...Evidence[]],
  formula: string,
  value: number,
  more: Partial<Evidence> = {},
): Evidence[] {
  const [first] = operands;
  const currencies = new Set(operands.flatMap(({ currency }) => currency ?? []));
  if (!Number.isFinite(value) || (currencies.size > 1 && first.kind !== "percent")) return [];
  const from = operands.some(({ match }) => match.from === "user") ? "user" : "tool";
  return [{ ...first, ...more, operands, match: { ...first.match, ...more.match, from, value, formula } }];
}

/** How far one number is from another: as an amount or in points, in percent, and as a multiple. */
export function gaps({ figure, sentence }: Claim, a: Evidence, b: Evidence): Evidence[] {
  const [x, y, change] = [valueOf(a), valueOf(b), "yearly" as const];
  if ((a.kind === "percent") !== (b.kind === "percent")) return [];
  if (/x|×|times/.test(figure.text) && !isRate(a.line ?? ""))
    return derived([a, b], `${shown(a)} / ${shown(b)}`, x / y, { kind: "count" });
  if (figure.kind !== "percent" || a.kind === "percent")
    return derived([a, b], `${shown(a)} − ${shown(b)}`, x - y, { change });
  if (figure.isPoints || x * y <= 0) return [];
  const years = monthsBetween(b.when, a.when) / 12;
  return COMPOUND.test(sentence) && years > 1
    ? derived(
        [a, b],
        `(${shown(a)} / ${shown(b)}) ^ (1 / ${years}) − 1`,
        ((x / y) ** (1 / years) - 1) * 100,
        { kind: "percent", change: "compound" },
      )
    : derived([a, b], `${shown(a)} / ${shown(b)} − 1`, (x / y - 1) * 100, { kind: "percent", change });
}

export function ratio({ figure }: Claim, a: Evidence, b: Evidence, more: Partial<Evidence> = {}): Evidence[] {
  const isPercent = figure.kind === "percent";
  return derived([a, b], `${shown(a)} / ${shown(b)}`, (valueOf(a) / valueOf(b)) * (isPercent ? 100 : 1), {
    ...more,
    kind: isPercent ? "percent" : "count",
  });
}

export function total(group: Evidence[], isMean = false): Evidence[] {
  // Two results, or a derived value's inputs, may hold the same figure.
  const [first, ...rest] = new Map(
    group.map((each) => [[subjectOf(each), each.segment, each.line, each.when.order].join(), each]),
  ).values();
  if (!first || rest.length === 0) return [];
  const all: [Evidence, ...Evidence[]] = [first, ...rest];
  const [sum, formula] = [
    all.reduce((before, each) => before + valueOf(each), 0),
    all.map(shown).join(" + "),
  ];
  return isMean ? derived(all, `(${formula}) / ${all.length}`, sum / all.length) : derived(all, formula, sum);
}
