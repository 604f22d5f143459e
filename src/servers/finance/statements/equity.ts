import { sum as addUp } from "d3-array";
import { formatAmount } from "../format.ts";
import { rowsBehind } from "./adding-up.ts";
import { addDistinct, agree, amountOf, eachOf, near, orZero } from "./checks.ts";
import { DUE_LATER } from "./debt-concepts.ts";
import { figureOr, gap, isFigure, NOT_REPORTED, orElse, type Reading, sum, withNote } from "./figure.ts";
import type { Context } from "./line.ts";
import { belowAssets, isTotal, labelled, type PrintedRow } from "./printed.ts";

export const BOTH_SIDES = ["LiabilitiesAndStockholdersEquity", "EquityAndLiabilities"];
export const PARENTS_EQUITY = [
  "StockholdersEquity",
  "PartnersCapital",
  "MembersEquity",
  "EquityAttributableToOwnersOfParent",
];
const ALL_EQUITY = [
  "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest",
  "PartnersCapitalIncludingPortionAttributableToNoncontrollingInterest",
  "LimitedLiabilityCompanyLlcMembersEquityIncludingPortionAttributableToNoncontrollingInterest",
  "Equity",
];
export const MINORITY = [
  "MinorityInterest",
  "NonredeemableNoncontrollingInterest",
  "PartnersCapitalAttributableToNoncontrollingInterest",
  "MembersEquityAttributableToNoncontrollingInterest",
  "NoncontrollingInterests",
];
const MINORITY_KINDS = [
  "MinorityInterestInOperatingPartnerships",
  "MinorityInterestInLimitedPartnerships",
  "MinorityInterestInJointVentures",
  "MinorityInterestInPreferredUnitHolders",
  "OtherMinorityInterests",
];
const REDEEMABLE_PARENT = [
  "TemporaryEquityCarryingAmountAttributableToParent",
  "TemporaryEquityValueExcludingAdditionalPaidInCapital",
];
const REDEEMABLE_MINORITY = [
  "RedeemableNoncontrollingInterestEquityCarryingAmount",
  "RedeemableNoncontrollingInterestEquityFairValue",
  "RedeemableNoncontrollingInterestEquityCommonCarryingAmount",
  "RedeemableNoncontrollingInterestEquityCommonFairValue",
  "RedeemableNoncontrollingInterestEquityOtherCarryingAmount",
];
export const CURRENT_LIABILITIES = ["LiabilitiesCurrent", "CurrentLiabilities"];
const NON_CURRENT = ["LiabilitiesNoncurrent", "NoncurrentLiabilities"];
const NON_CURRENT_KINDS = [
  [...DUE_LATER.total, "LongTermDebt"],
  ["DeferredTaxLiabilitiesNoncurrent", "DeferredIncomeTaxLiabilitiesNet"],
  ["OperatingLeaseLiabilityNoncurrent"],
  ["FinanceLeaseLiabilityNoncurrent", "CapitalLeaseObligationsNoncurrent"],
  ["AccruedIncomeTaxesNoncurrent"],
  ["ContractWithCustomerLiabilityNoncurrent", "DeferredRevenueNoncurrent"],
  ["OtherLiabilitiesNoncurrent"],
];
export const EQUITY_CONCEPTS = [
  ...NON_CURRENT_KINDS.flat(),
  ...BOTH_SIDES,
  ...ALL_EQUITY,
  ...MINORITY_KINDS,
  ...REDEEMABLE_PARENT,
  ...REDEEMABLE_MINORITY,
  ...NON_CURRENT,
];

const totalOf = ({ reported }: Context): Reading => orElse(reported(BOTH_SIDES), () => reported(["Assets"]));

/** All the equity that the sheet has room for, if it states its liabilities. */
const netAssets = (context: Context): number =>
  amountOf(totalOf(context)) - amountOf(context.reported(["Liabilities"]));

/** Allows for rounding in the total, which is coarser than in a small difference. */
const fills = (context: Context, claims: number): boolean =>
  agree(amountOf(totalOf(context)), amountOf(context.reported(["Liabilities"])) + claims);

export function totalAssets({ reported }: Context): Reading {
  const [assets, other] = [reported(), reported(BOTH_SIDES)];
  if (!isFigure(assets) || !isFigure(other) || near(amountOf(assets), amountOf(other), 0.001))
    return orElse(assets, () => other);
  const claims = amountOf(reported(["Liabilities"])) + amountOf(reported([...ALL_EQUITY, ...PARENTS_EQUITY]));
  const [left, right] = [formatAmount(assets.value), formatAmount(other.value)];
  return (
    [other, assets].find((side) => agree(amountOf(side), claims)) ??
    gap(`the sheet does not balance: assets are ${left}, and liabilities and equity ${right}`)
  );
}

const REDEEMABLE_LABEL =
  /^(total )?((series|class) \S+ )?(redeemable|mezzanine|temporary equity)|(?<!not )subject to (put|(possible )?redemption)/i;
const MINORITY_LABEL = /^(equity attributable to )?(non-?controlling|minority) interests?/i;

export const isRedeemable = ({ name, label }: PrintedRow): boolean =>
  /^(TemporaryEquity|RedeemableNoncontrolling)/.test(name) ||
  (name !== "PreferredStockValue" && REDEEMABLE_LABEL.test(label));

function printedRedeemable(rows: PrintedRow[]): PrintedRow[] {
  // Stock that must be redeemed is a liability, and the sheet then adds it into a total of debt or liabilities.
  const owed = rows
    .filter(({ label }) => /^total ([\w-]+ )?(debt|liabilities)$/i.test(label))
    .flatMap((row) => rowsBehind(row, rows));
  const found = belowAssets(rows).filter((row) => isRedeemable(row) && !owed.includes(row));
  const total = found.find(isTotal);
  return total ? [total] : found;
}

/** Where no total is tagged, they are looked for only if the parent's equity and all equity do not already tell. */
export function minorityInterests(context: Context): Reading {
  const { reported, printed } = context;
  const [total, parents] = [reported(MINORITY), reported(PARENTS_EQUITY)];
  const isSettled =
    isFigure(parents) && (isFigure(reported(ALL_EQUITY)) || fills(context, amountOf(parents)));
  if (isFigure(total) || isSettled) return total;
  const rows = printed("balance", (all) =>
    labelled(MINORITY_LABEL)(belowAssets(all).filter((row) => !isRedeemable(row))),
  );
  return figureOr(rows, addDistinct(eachOf(reported, MINORITY_KINDS)));
}

export function temporaryEquity(context: Context): Reading {
  const { reported, printed } = context;
  const tagged = orElse(reported(), () => {
    const parts = eachOf(reported, [REDEEMABLE_PARENT, REDEEMABLE_MINORITY]);
    return sum(
      "redeemable stock + redeemable minority interests",
      parts[1] && parts[0]?.value.eq(parts[1].value) ? [parts[1]] : parts,
    );
  });
  const permanent = amountOf(reported(PARENTS_EQUITY)) + orZero(minorityInterests(context));
  const equity = amountOf(reported(ALL_EQUITY)) || permanent;
  if (fills(context, equity + orZero(tagged))) return tagged;
  const isInEquity = !agree(equity, permanent) && agree(equity, permanent + amountOf(tagged));
  const counted = isFigure(tagged) ? gap("reported, but already counted in liabilities or equity") : tagged;
  if (fills(context, equity) || isInEquity) return counted;
  return figureOr(printed("balance", printedRedeemable), tagged);
}

/** The parent's share. Either tag can stand for equity with or without minority interests, so the sheet's total decides. */
export function shareholdersEquity(context: Context): Reading {
  const { reported, line } = context;
  const [parents, all, minority] = [reported(), reported(ALL_EQUITY), minorityInterests(context)];
  const lessMinority = (whole: Reading): Reading =>
    sum("all equity − minority interests", [whole], [minority].filter(isFigure));
  const isRepeat = amountOf(parents) === amountOf(all) && !Number.isFinite(netAssets(context));
  const options = [
    isRepeat ? lessMinority(all) : parents,
    lessMinority(all),
    all,
    lessMinority(parents),
  ].filter(isFigure);
  const [first] = options;
  if (!first || !Number.isFinite(netAssets(context))) return first ?? NOT_REPORTED;
  const redeemable = orZero(line("temporary_equity"));
  const others = orZero(minority) + redeemable;
  const proven = options.find((option) => fills(context, amountOf(option) + others));
  if (proven) return proven;
  // What is left over is the minority's, under a concept of the company's own.
  if (isFigure(parents) && amountOf(all) !== amountOf(parents) && fills(context, amountOf(all) + redeemable))
    return parents;
  const reason = `the sheet does not balance: liabilities and equity are ${formatAmount(Math.abs(netAssets(context) - amountOf(first) - others))} away from its total`;
  return first.derived ? gap(reason) : withNote(first, reason);
}

export function totalLiabilities(context: Context): Reading {
  const { reported, line } = context;
  const stated = reported();
  if (isFigure(stated)) {
    return amountOf(stated) < amountOf(reported(CURRENT_LIABILITIES))
      ? gap("the tagged total is less than current liabilities, so it is a note's figure")
      : stated;
  }
  const equity = orElse(reported(ALL_EQUITY), () =>
    sum("all equity", [line("shareholders_equity"), ...[minorityInterests(context)].filter(isFigure)]),
  );
  const claims = [equity, ...[line("temporary_equity")].filter(isFigure)];
  const rest = sum("liabilities and equity − all equity", [totalOf(context)], claims);
  const added = sum("current + non-current liabilities", [
    reported(CURRENT_LIABILITIES),
    reported(NON_CURRENT),
  ]);
  if (isFigure(added) && !agree(amountOf(added), amountOf(rest))) {
    // Liabilities that are held for sale can be in neither.
    return !isFigure(rest) || near(amountOf(added), amountOf(rest), 0.1)
      ? withNote(added, "does not quite equal the sheet's total less its equity")
      : gap("the sheet does not balance: its liabilities and its equity do not add up to its total");
  }
  if (amountOf(rest) < orZero(reported(CURRENT_LIABILITIES)) * 0.999)
    return gap("the sheet's total less its equity is below its current liabilities");
  const named = addUp(eachOf(reported, [CURRENT_LIABILITIES, ...NON_CURRENT_KINDS]), amountOf);
  const isBorneOut = isFigure(added) || isFigure(line("temporary_equity")) || named > amountOf(rest) * 0.99;
  return isBorneOut || context.printed("balance", () => [])
    ? rest
    : withNote(rest, "not checked against a printed statement, so it may include redeemable stock");
}
