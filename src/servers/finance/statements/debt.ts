import { type Figure, gap, isFigure, orElse, type Reading, sum, withNote } from "./figure.ts";
import type { Context } from "./line.ts";

/** A total that a filer may state, and the parts to add up when it does not. */
interface Group {
  total: string[];
  parts: string[];
}

const SHORT_TERM: Group = {
  total: ["ShortTermBorrowings", "ShorttermBorrowings"],
  parts: ["CommercialPaper", "OtherShortTermBorrowings", "ShortTermBankLoansAndNotesPayable"],
};
const DUE_SOON: Group = {
  total: [
    "LongTermDebtCurrent",
    "LongTermDebtAndCapitalLeaseObligationsCurrent",
    "CurrentPortionOfLongtermBorrowings",
  ],
  parts: [
    "ConvertibleDebtCurrent",
    "ConvertibleNotesPayableCurrent",
    "NotesPayableCurrent",
    "SeniorNotesCurrent",
    "LinesOfCreditCurrent",
    "LoansPayableCurrent",
  ],
};
const DUE_LATER: Group = {
  total: [
    "LongTermDebtNoncurrent",
    "LongTermDebtAndCapitalLeaseObligations",
    "NoncurrentPortionOfNoncurrentBorrowings",
  ],
  parts: [
    "ConvertibleDebtNoncurrent",
    "ConvertibleLongTermNotesPayable",
    "LongTermNotesPayable",
    "LongTermNotesAndLoans",
    "SeniorLongTermNotes",
    "LongTermLineOfCredit",
    "LongTermLoansPayable",
  ],
};
const ALL_CURRENT = ["DebtCurrent", "CurrentBorrowingsAndCurrentPortionOfNoncurrentBorrowings"];
/** These include the part that is due within a year. */
const ALL_LONG_TERM = [
  "LongTermDebt",
  "LongTermDebtAndCapitalLeaseObligationsIncludingCurrentMaturities",
  "LongtermBorrowings",
];
const EVERYTHING = ["Borrowings", "DebtLongtermAndShorttermCombinedAmount"];

export const DEBT_CONCEPTS = [
  ...[SHORT_TERM, DUE_SOON, DUE_LATER].flatMap(({ total, parts }) => [...total, ...parts]),
  ...ALL_CURRENT,
  ...ALL_LONG_TERM,
  ...EVERYTHING,
];

/** Adds the parts that exist. Equal amounts are one borrowing under two tags, and count once. */
function addUp(parts: Reading[]): Reading {
  const distinct = parts
    .filter(isFigure)
    .filter((part, index, all) => all.findIndex((other) => other.value.eq(part.value)) === index);
  const names = distinct.flatMap(({ facts }) => facts.map(({ concept }) => concept.replace(/.*:/, "")));
  const total = sum(names.join(" + "), distinct);
  const repeated = parts.some((part) => isFigure(part) && !part.value.isZero() && !distinct.includes(part));
  return isFigure(total) && repeated
    ? withNote(total, "an amount reported under two concepts counts once")
    : total;
}

function group({ reported }: Context, { total, parts }: Group): Reading {
  return orElse(reported(total), () => addUp(parts.map((part) => reported([part]))));
}

export function currentDebt(context: Context): Reading {
  return orElse(context.reported(ALL_CURRENT), () =>
    addUp([group(context, SHORT_TERM), group(context, DUE_SOON)]),
  );
}

export function nonCurrentDebt(context: Context): Reading {
  return orElse(context.reported(DUE_LATER.total), () => {
    // Without the part of long-term debt that is due soon, as on a bank's sheet, there is no split.
    const splits = isFigure(context.reported(ALL_CURRENT)) || isFigure(group(context, DUE_SOON));
    const rest = sum("total debt − current debt", [totalDebt(context)], [currentDebt(context)]);
    return splits ? rest : group(context, DUE_LATER);
  });
}

function fromAllLongTerm(context: Context, longTerm: Figure): Reading {
  const { reported } = context;
  const dueSoon = reported(DUE_SOON.total);
  const current = currentDebt(context);
  if (isFigure(dueSoon)) {
    if (current.value?.eq(dueSoon.value)) return longTerm;
    return sum("long-term debt + current debt − the part that is in both", [longTerm, current], [dueSoon]);
  }
  const total = addUp([current, longTerm]);
  const mayOverlap = [reported(ALL_CURRENT), group(context, DUE_SOON)].some((part) => part.value?.gt(0));
  return isFigure(total) && mayOverlap
    ? withNote(total, "the filing does not say whether its long-term debt includes the current part")
    : total;
}

/** Borrowings, without deposits, repos or leases that are reported apart. All parts come from one filing, so none counts twice. */
export function totalDebt(context: Context): Reading {
  const { reported } = context;
  const stated = reported(EVERYTHING);
  const longTerm = reported(ALL_LONG_TERM);
  if (!isFigure(reported(DUE_LATER.total))) {
    if (isFigure(stated)) return stated;
    if (isFigure(longTerm)) return fromAllLongTerm(context, longTerm);
  }
  const [current, later] = [currentDebt(context), group(context, DUE_LATER)];
  if (!isFigure(later)) return gap("no long-term debt is reported under a standard concept");
  if (!isFigure(current)) return withNote(later, "no current debt is reported");
  return sum("current debt + non-current debt", [current, later]);
}
