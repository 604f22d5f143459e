import { CHANGE_IN_CASH } from "./cash.ts";
import { agree, amountOf, eachOf, isTaggedAs, near, orZero } from "./checks.ts";
import { isFigure, type Reading, sum, withNote } from "./figure.ts";
import type { Context, Line } from "./line.ts";

export const EXCHANGE_EFFECTS = [
  "EffectOfExchangeRateOnCashCashEquivalentsRestrictedCashAndRestrictedCashEquivalentsIncludingDisposalGroupAndDiscontinuedOperations",
  "EffectOfExchangeRateOnCashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents",
  "EffectOfExchangeRateOnCashAndCashEquivalents",
  "EffectOfExchangeRateOnCashAndCashEquivalentsContinuingOperations",
  "EffectOfExchangeRateChangesOnCashAndCashEquivalents",
];

/** The whole company's cash flow from an activity, which some statements give only in two parts. */
export function activity(name: string): Required<Pick<Line, "concepts" | "alsoReads" | "rule">> {
  const [total, continuing] = [`NetCashProvidedByUsedIn${name}Activities`, "ContinuingOperations"];
  const discontinued = [`CashProvidedByUsedIn${name}ActivitiesDiscontinuedOperations`];
  return {
    concepts: [total, total + continuing, `CashFlowsFromUsedIn${name}Activities`],
    alsoReads: discontinued,
    rule({ reported, beside }) {
      const flow = reported();
      if (!isFigure(flow) || !flow.facts.every(({ concept }) => concept.endsWith(continuing))) return flow;
      const rest = beside(flow)(discontinued);
      return orZero(rest) === 0 ? flow : sum("continuing + discontinued operations", [flow, rest]);
    },
  };
}

const operating = activity("Operating");

export const OPERATING_ACTIVITY = {
  ...operating,
  concepts: [...operating.concepts, "CashFlowsFromUsedInOperations"],
  rule: operatingCashFlow,
};

/** IFRS "cash from operations" is usually before interest and tax, so it counts only if the statement adds up with it. */
function operatingCashFlow(context: Context): Reading {
  const { line, reported } = context;
  const flow = operating.rule(context);
  if (!isFigure(flow) || !isTaggedAs(flow, "UsedInOperations")) return flow;
  const others = orZero(line("net_cash_flow_from_investing")) + orZero(line("net_cash_flow_from_financing"));
  const implied = amountOf(reported(CHANGE_IN_CASH)) - others;
  return near(amountOf(flow), implied, 0.05)
    ? flow
    : withNote(flow, "cash from operations, which may be before interest and tax");
}

/** The tag is also put on a note's figure, so the flows that make up the change are set against it. */
export function changeInCash({ reported, line }: Context): Reading {
  const tagged = reported();
  const flows = ["operations", "investing", "financing"].map((name) => line(`net_cash_flow_from_${name}`));
  const added = sum("operating + investing + financing + any exchange effects", [
    ...flows,
    ...eachOf(reported, [EXCHANGE_EFFECTS]),
  ]);
  if (!isFigure(tagged) || !isFigure(added) || agree(amountOf(tagged), amountOf(added))) return tagged;
  // Small flows can stand outside the three activities, such as the cash of a business that is held for sale.
  const slack = Math.max(...flows.map((flow) => Math.abs(amountOf(flow)))) * 0.05;
  if (Math.abs(amountOf(tagged) - amountOf(added)) <= slack) return tagged;
  const hasColumn = added.facts.some(({ start, end }) =>
    tagged.facts.some((fact) => fact.start === start && fact.end === end),
  );
  return hasColumn ? withNote(tagged, "is not the sum of the cash flows and any exchange effects") : added;
}
