import { least } from "d3-array";
import { daysBetween } from "../dates.ts";
import { amountOf, eachOf, namesOf, near, orZero } from "./checks.ts";
import { type Figure, isFigure, type Reading, sum, withNote } from "./figure.ts";
import type { Context } from "./line.ts";
import { correctedBy, faceRow } from "./on-face.ts";

const DEPRECIATION = ["Depreciation", "DepreciationExpense"];
const AMORTIZATION = ["AmortizationOfIntangibleAssets", "AmortisationExpense"];
export const DEPRECIATION_PARTS = [...DEPRECIATION, ...AMORTIZATION];

const printedRows = faceRow(
  "cash",
  /^depreciation|^amorti[sz]ation( expense)?$|^amorti[sz]ation of ([\w-]+ )?intangible/i,
  /UsedInOperatingActivities/,
);

function withAmortization(alone: Reading, amortization: Reading): Reading {
  const both = sum("depreciation + amortization of intangibles", [alone, amortization]);
  return isFigure(both)
    ? withNote(both, "added up from its parts, which may be a note's")
    : withNote(alone, "depreciation only: no amortization is tagged");
}

/** Whether a supposed total equals depreciation alone, in the nearest filing that tags both. */
function isDepreciationAlone({ facts }: Context, total: Figure): boolean {
  const paired = facts.where(namesOf(total)).filter((fact) => facts.alongside(fact, DEPRECIATION));
  const nearest = least(paired, ({ filed }) => Math.abs(daysBetween(filed, total.facts[0]?.filed ?? filed)));
  return (
    nearest !== undefined && near(nearest.val, facts.alongside(nearest, DEPRECIATION)?.val ?? NaN, 0.001)
  );
}

/** Filers also put these tags on a part, such as the depreciation in one cost, so the statement decides, or else the largest. */
export function depreciation(context: Context): Reading {
  const { reported, beside, concepts, facts } = context;
  const tagged = reported();
  const all = eachOf(beside(tagged), concepts);
  const largest = all.find((each) => amountOf(each) > amountOf(tagged) * 1.02) ?? tagged;
  const rows = printedRows(context);
  // Rows that come to less than an undisputed total have missed one with an unusual label.
  const isWhole = new Set(all.map(amountOf)).size > 1 || amountOf(rows) > orZero(tagged);
  const total = isWhole ? correctedBy(rows, largest) : largest;
  if (!isFigure(total)) return withAmortization(reported(DEPRECIATION), reported(AMORTIZATION));
  const amortization = beside(total)(AMORTIZATION);
  const matters = isFigure(amortization)
    ? amountOf(amortization) > amountOf(total) * 0.01
    : facts.has(AMORTIZATION);
  return !rows && matters && isDepreciationAlone(context, total)
    ? withAmortization(total, amortization)
    : total;
}
