import { group, max } from "d3-array";
import { near } from "./checks.ts";
import type { Facts } from "./facts.ts";
import { REVENUE_TOTALS } from "./revenue.ts";

export const IN_TRUST = ["AssetsHeldInTrustNoncurrent", "AssetsHeldInTrust"];
const MEASURES = [
  ["Assets"],
  ["StockholdersEquity"],
  ["NetIncomeLoss", "ProfitLoss"],
  ["NetCashProvidedByUsedInOperatingActivities"],
  REVENUE_TOTALS,
];

/** A correction of scale or sign is the same company's figure. */
const isSlip = (a: number, b: number): boolean =>
  [1, 1e3, 1e6, 1e-3, 1e-6].some((scale) => near(Math.abs(a) * scale, Math.abs(b), 0.002));

/**
 * After a reverse merger, the filer reports the past of the business that it took in, and its own earlier filings
 * are a shell's. That shows as a filing which agrees with none of the figures that it repeats. Returns its date.
 */
export function reverseMergerDate(facts: Facts): string | undefined {
  const all = MEASURES.flatMap((names, measure) => facts.where(names).map((fact) => ({ measure, fact })));
  const byDate = group(all, ({ fact }) => fact.filed);
  const inTrust = facts.where(IN_TRUST);
  const known = new Map<string, number>();
  let [date, wasShell]: [string | undefined, boolean] = [undefined, false];
  for (const filed of [...byDate.keys()].sort()) {
    const reported = (byDate.get(filed) ?? []).map(({ measure, fact }) => {
      const key = `${measure} ${fact.unit} ${fact.start} ${fact.end}`;
      return { measure, fact, key, was: known.get(key) };
    });
    const repeated = reported.filter(({ fact, was }) => was !== undefined && (was !== 0 || fact.val !== 0));
    const agrees = repeated.some(({ fact, was = 0 }) => near(fact.val, was, 0.02) || isSlip(fact.val, was));
    const unlike = new Set(
      repeated.filter(({ fact, was = 0 }) => !near(fact.val, was, 0.6)).map(({ measure }) => measure),
    );
    const assets = max(reported, ({ measure, fact }) => (measure === 0 ? fact.val : 0)) ?? 0;
    const isShell = inTrust.some((fact) => fact.filed === filed && fact.val > assets * 0.8);
    if (!agrees && (unlike.size >= 2 || (wasShell && !isShell && repeated.length > 0))) {
      date = filed;
      known.clear();
    }
    for (const { key, fact } of reported.toReversed()) known.set(key, fact.val);
    wasShell = isShell;
  }
  return date;
}
