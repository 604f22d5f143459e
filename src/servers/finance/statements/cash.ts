import { sum as addUp } from "d3-array";
import { addDays } from "../dates.ts";
import { partsOf } from "./adding-up.ts";
import { agree, amountOf, eachOf, near, NOT_BORNE_OUT } from "./checks.ts";
import { type Figure, isFigure, type Reading, withNote } from "./figure.ts";
import type { Context } from "./line.ts";
import { correctedBy, faceRow } from "./on-face.ts";
import { accountedFor, type Section } from "./placing.ts";
import { downTo, indexOfTotal } from "./printed.ts";

const WITH_RESTRICTED_CASH = ["CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents"];
/** Less the restricted cash that is tagged, these are seldom a tenth more than cash. */
const WIDER_TOTALS = [
  ...WITH_RESTRICTED_CASH,
  `${WITH_RESTRICTED_CASH[0]}IncludingDisposalGroupAndDiscontinuedOperations`,
];
const RESTRICTED = [
  ["RestrictedCashAndCashEquivalentsAtCarryingValue", "RestrictedCashCurrent"],
  ["RestrictedCashAndCashEquivalentsNoncurrent", "RestrictedCashNoncurrent"],
];
const CASH_ALONE = ["Cash", "CashAndDueFromBanks"];
export const CASH_CONCEPTS = [...WIDER_TOTALS, ...RESTRICTED.flat(), ...CASH_ALONE];
export const CHANGE_IN_CASH = [
  "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalentsPeriodIncreaseDecreaseIncludingExchangeRateEffect",
  "CashAndCashEquivalentsPeriodIncreaseDecrease",
  "IncreaseDecreaseInCashAndCashEquivalents",
];
export const CURRENT_ASSETS = /^(AssetsCurrent|CurrentAssets)$/;

const CASH: Section = {
  statement: "balance",
  rows: (all) =>
    all
      .slice(0, indexOfTotal(all, /^Assets$/))
      .filter(
        ({ label }) => !/^restricted|\Wrestricted\)?$|segregated|surrender|^total.*investments/i.test(label),
      ),
  summed: (all) => downTo(all, indexOfTotal(all, CURRENT_ASSETS) < 0 ? /^Assets$/ : CURRENT_ASSETS),
  concept:
    /^(Cash|CashAndDueFromBanks|CashAndCashEquivalents(AtCarryingValue)?|CashCashEquivalentsRestricted.*)$/,
  doubt: /^(?!restricted).*(\bcash\b|money market|deposits (in|with) banks|due from banks|funds sold)/i,
};

/** A subtotal with restricted cash would stand for the row of cash above it, and hide that row. */
const UNRESTRICTED_CASH: Section = {
  ...CASH,
  rows: (all) =>
    CASH.rows(all).filter(
      (row) => !/Restricted/.test(row.name) || partsOf(row, all.slice(0, all.indexOf(row))) < 2,
    ),
};

/** Whether the filing's change in cash leads to this balance from the opening one. */
function followsFromFlows({ facts, concepts }: Context, { facts: [closing] }: Figure): boolean {
  const changes = facts.where(
    CHANGE_IN_CASH,
    ({ accn, end }) => accn === closing?.accn && end === closing.end,
  );
  return changes.some(({ accn, start, end, val }) => {
    const opening = facts.alongside({ accn, end: addDays(start ?? end, -1) }, concepts);
    return agree((opening?.val ?? NaN) + val, closing?.val ?? NaN);
  });
}

/** The sheet's row decides, since the tag is also put on a note's figure, such as what is held abroad. */
export function cash(context: Context): Reading {
  const [tagged, all] = [context.reported(), context.reported(WITH_RESTRICTED_CASH)];
  if (agree(amountOf(tagged), amountOf(all))) return tagged;
  const row = faceRow("balance", /^cash( (and |and cash )?equivalents)?$/i, /^Assets$/)(context);
  const options = [
    correctedBy(row, tagged),
    withNote(all, "includes any restricted cash"),
    withNote(context.reported(CASH_ALONE), "cash alone, as no equivalents are tagged with it"),
  ];
  const chosen = options.find(isFigure) ?? tagged;
  const checked = accountedFor(
    context,
    amountOf(chosen) === amountOf(all) ? CASH : UNRESTRICTED_CASH,
    chosen,
  );
  if (checked || chosen !== tagged || !isFigure(tagged)) return checked ?? chosen;
  const unrestricted =
    amountOf(context.reported(WIDER_TOTALS)) - addUp(eachOf(context.reported, RESTRICTED), amountOf);
  const isBorneOut = near(amountOf(tagged), unrestricted, 0.1) || followsFromFlows(context, tagged);
  return isBorneOut ? tagged : withNote(tagged, NOT_BORNE_OUT);
}
