import { addDistinct, agree, amountOf, describe, eachOf, near, orZero } from "./checks.ts";
import * as names from "./debt-concepts.ts";
import { CURRENT_LIABILITIES } from "./equity.ts";
import { gap, isFigure, NOT_REPORTED, orElse, type Reading, sum, withNote } from "./figure.ts";
import type { Context } from "./line.ts";

export interface Debt {
  current: Reading;
  later: Reading;
  total: Reading;
  /** Whether the parts add up to a total of all debt that the filing states. */
  proven?: boolean;
}

const NO_TOTAL = "no total is tagged, so kinds of debt may be missing or overlap";

const group = ({ reported }: Context, { total, kinds }: names.Group): Reading =>
  orElse(reported(total), () => addDistinct(eachOf(reported, kinds)));

const whole = (current: Reading, later: Reading): Debt => ({
  current,
  later,
  total: isFigure(current)
    ? sum("current debt + non-current debt", [current, later])
    : withNote(later, "no current debt is reported"),
});
export const unknown = (reason: string): Debt => ({
  current: gap(reason),
  later: gap(reason),
  total: gap(reason),
});
const doubted = (debt: Debt, note: string): Debt => ({ ...debt, total: withNote(debt.total, note) });

function shortTerm(context: Context): Reading {
  const [parts, loans] = [group(context, names.SHORT_TERM), context.reported(names.NOTES_AND_LOANS)];
  const isTheirTotal =
    !isFigure(context.reported(names.SHORT_TERM.total)) &&
    amountOf(loans) >= amountOf(parts) &&
    amountOf(loans) < amountOf(context.reported(["LiabilitiesCurrent"])) &&
    amountOf(loans) < amountOf(parts) * 1.5;
  return isTheirTotal ? loans : parts;
}

/** Debt that the company means to refinance is classed as non-current, while its notes still tag it as due soon. */
function isAllNonCurrent({ reported, inAnyFiling }: Context, later: number, dueSoon: number): boolean {
  if (amountOf(inAnyFiling(names.ALL_CURRENT)) === 0) return true;
  const principal = amountOf(reported(names.PRINCIPAL));
  return (
    dueSoon > 0 &&
    (amountOf(reported(names.REPAID_NEXT_YEAR)) === 0 ||
      (principal >= later && principal < later + dueSoon / 2))
  );
}

/** Where only a total of long-term debt is tagged, which may or may not hold the part that is due soon. */
function fromLongTerm(context: Context, longTerm: Reading, current: Reading, dueSoon: Reading): Debt {
  const { reported } = context;
  const isDivided = isFigure(reported(names.ALL_CURRENT)) || isFigure(dueSoon);
  const rest = (total: Reading): Debt => ({
    current,
    total,
    later: isDivided ? sum("total debt − current debt", [total], [current]) : NOT_REPORTED,
  });
  const both = addDistinct([current, longTerm]);
  const overlap = orZero(dueSoon) || orZero(reported(names.ALL_CURRENT));
  if (overlap === 0 || amountOf(current) === amountOf(longTerm)) return rest(both);
  const principal = amountOf(reported(names.PRINCIPAL));
  const excludes =
    overlap > amountOf(longTerm) ||
    (near(principal, amountOf(longTerm) + overlap, 0.02) && principal >= amountOf(longTerm) + overlap);
  if (excludes) return whole(current, longTerm);
  const unsure = "the filing's tags do not say whether its long-term debt includes the current part";
  if (!isFigure(reported(names.DUE_SOON.total))) return doubted(rest(both), unsure);
  const total =
    amountOf(current) === overlap
      ? longTerm
      : sum("long-term debt + current debt − the part that is in both", [longTerm, current], [dueSoon]);
  return principal >= amountOf(longTerm) && principal < amountOf(longTerm) + overlap
    ? rest(total)
    : doubted(rest(total), unsure);
}

function fromParts(context: Context): Debt {
  const { reported } = context;
  const dueSoon = group(context, names.DUE_SOON);
  const longTerm = reported(names.ALL_LONG_TERM);
  const current = orElse(reported(names.ALL_CURRENT), () => addDistinct([shortTerm(context), dueSoon]));
  const later = group(context, names.DUE_LATER);
  const isStated = isFigure(reported(names.DUE_LATER.total));
  const addsUp = [dueSoon, current].some((part) => agree(amountOf(longTerm), amountOf(later) + orZero(part)));
  if (isFigure(longTerm) && !isStated && !addsUp) return fromLongTerm(context, longTerm, current, dueSoon);
  if (!isFigure(later)) {
    const kinds = addDistinct([current, ...eachOf(reported, names.UNDIVIDED)]);
    if (amountOf(kinds) > orZero(current)) return doubted({ current, later, total: kinds }, NO_TOTAL);
    return { ...unknown("no long-term debt is reported under a standard concept"), current };
  }
  const debt = whole(current, later);
  if (
    amountOf(longTerm) === amountOf(later) &&
    orZero(current) > 0 &&
    !isFigure(reported(names.ALL_CURRENT))
  ) {
    if (isAllNonCurrent(context, amountOf(later), orZero(dueSoon)))
      return { current: gap("all debt is classed as non-current"), later, total: later };
    const covers =
      agree(amountOf(reported(names.EVERYTHING)), amountOf(debt.total)) ||
      (orZero(dueSoon) > 0 && amountOf(reported(names.PRINCIPAL)) >= amountOf(later) + orZero(dueSoon));
    if (covers) return debt;
    if (orZero(dueSoon) > 0)
      return unknown("long-term debt is tagged with the same amount with and without its current part");
    if (!isFigure(reported(names.SHORT_TERM.total)))
      return doubted(
        debt,
        "the filing's tags do not say whether short-term debt is classed within long-term debt",
      );
  }
  if (!isStated && !addsUp) return doubted(debt, NO_TOTAL);
  // Debt that is due soon may be tagged only as the difference.
  if (!isFigure(current) && amountOf(longTerm) > amountOf(later) * 1.02)
    return { current, later, total: withNote(longTerm, "the current part is not tagged") };
  return debt;
}

function withBonds({ reported }: Context, debt: Debt): Debt {
  const [current, later] = [reported(names.BONDS.current), reported(names.BONDS.later)];
  const bonds = orElse(addDistinct([current, later]), () => reported(names.BONDS.all));
  if (!isFigure(bonds) || bonds.value.isZero() || agree(amountOf(bonds), amountOf(debt.total))) return debt;
  if (agree(amountOf(bonds) + amountOf(reported(names.LOANS)), amountOf(debt.total))) return debt;
  // Bonds that are larger than the borrowings cannot be within them.
  const isApart =
    amountOf(bonds) > orZero(debt.total) ||
    amountOf(later) > amountOf(debt.later) ||
    amountOf(current) > amountOf(debt.current);
  const all = addDistinct([debt.total, bonds]);
  if (!isApart && !agree(amountOf(all), amountOf(reported(names.EVERYTHING)))) {
    return debt.proven
      ? debt
      : unknown(`the filing's tags do not say whether borrowings include ${describe(bonds)}`);
  }
  if (!isFigure(later)) return { current: NOT_REPORTED, later: NOT_REPORTED, total: all };
  return {
    current: addDistinct([debt.current, current]),
    later: addDistinct([debt.later, later]),
    total: all,
  };
}

function againstStated(context: Context, debt: Debt): Debt {
  const stated = context.reported(names.EVERYTHING);
  if (!isFigure(stated)) return debt;
  const [total, parts] = [amountOf(stated), amountOf(debt.total)];
  const tooMuch = unknown(`its parts add up to more than the stated total, ${describe(stated)}`);
  if (isFigure(debt.total) && agree(total, parts)) {
    const notes = debt.total.notes.filter((note) => note.startsWith("restated"));
    return { ...debt, total: { ...debt.total, notes }, proven: true };
  }
  if (!isFigure(debt.total) || !isFigure(context.reported(names.DUE_LATER.total))) {
    if (parts > total * 1.02) return tooMuch;
    const later = isFigure(debt.later)
      ? sum("total debt − current debt", [stated], [debt.current])
      : debt.later;
    return { current: debt.current, later, total: stated };
  }
  // One of the current parts can hold the other.
  const current = [shortTerm(context), group(context, names.DUE_SOON)].find((part) =>
    agree(total, amountOf(debt.later) + amountOf(part)),
  );
  if (current) return whole(current, debt.later);
  if (near(total, parts, 0.015)) return doubted(debt, `a note gives the total as ${describe(stated)}`);
  if (total > parts)
    return { ...debt, total: withNote(stated, "more than the current and non-current debt that is tagged") };
  return tooMuch;
}

/** Debt as far as companyfacts can say. It cannot tell a note's figure from the sheet's, so each identity that can be tested is. */
export function taggedDebt(context: Context): Debt {
  const debt = withBonds(context, againstStated(context, fromParts(context)));
  const exceeds = (part: Reading, total: string[]): boolean =>
    amountOf(part) > amountOf(context.reported(total)) * 1.001;
  if (exceeds(debt.total, ["Liabilities"])) return unknown("the tagged debt is more than all liabilities");
  if (exceeds(debt.current, CURRENT_LIABILITIES))
    return unknown("the tagged current debt is more than all current liabilities");
  return debt;
}
