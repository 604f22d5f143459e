import { agree, amountOf, describe, near, orZero } from "./checks.ts";
import { ALL_LONG_TERM, DEBT_CONCEPTS, EVERYTHING } from "./debt-concepts.ts";
import { CURRENT_LIABILITIES } from "./equity.ts";
import { gap, isFigure, NOT_REPORTED, withNote } from "./figure.ts";
import type { Context } from "./line.ts";
import { belowAssets, isTotal, type PrintedRow } from "./printed.ts";
import { type Debt, taggedDebt } from "./tagged-debt.ts";

const DEBT_LABEL =
  /\b(debts?|borrowings?|borrowed|bonds?|debentures|commercial paper|(note|loan|mortgages?)( and \w+)? payable|(?<!\(|see )notes(?! \d)|loans|(term|bank) loan|(credit|financing|funding|loan|warehouse) facilit(y|ies)|lines? of credit|current maturities|bank advances|non-?recourse|securiti[sz]ed|revolver|revolving (loan|credit)|floor ?plan|(?<!other )long-term obligations)\b/i;
const NOT_DEBT =
  /receivable|allowance|^accrued|^interest (payable|on)|reserve|derivative|warrant|sold|repurchase|equity|stock|capitali[sz]ation|trading|^accounts payable/i;
const NOT_DEBT_CONCEPT =
  /^(OperatingLease|FinanceLease|LeaseLiab|CurrentLeaseLiab|NoncurrentLeaseLiab|AccountsPayable|InterestPayable|Deposits|Liabilities|OtherLiabilities|Capitalization)/;

const UNPROVEN =
  "not checked against a printed balance sheet, so debt under the company's own concepts would be missing";

const DEDUCTION = /^(less\b|unamorti[sz]ed|deferred (financing|loan)|debt (issuance|discount))/i;

const isDebt = ({ name, label }: PrintedRow): boolean =>
  !NOT_DEBT_CONCEPT.test(name) &&
  (DEBT_CONCEPTS.includes(name) ||
    ((DEBT_LABEL.test(label) || /Debt(?!Securit)|Borrowing/.test(name)) &&
      !NOT_DEBT.test(label.replace(/([,(]| and derivative).*/i, ""))));

const firstAmount = ({ facts }: PrintedRow): number => facts[0]?.val ?? NaN;

/** How many of the rows just above `row` it is the subtotal of. */
function subtotalOf(row: PrintedRow, above: PrintedRow[], deducted: number): number {
  let added = -deducted;
  for (const [index, each] of above.toReversed().entries()) {
    added += firstAmount(each);
    if ((index > 0 || isTotal(row) || deducted > 0) && agree(added, firstAmount(row))) return index + 1;
  }
  return isTotal(row) ? above.length : 0;
}

/** The rows of a printed balance sheet that are borrowings. A subtotal stands for its rows, as it is net of any discount. */
function debtRows(rows: PrintedRow[]): PrintedRow[] {
  const found: PrintedRow[] = [];
  let [start, deducted] = [0, 0];
  for (const row of belowAssets(rows)) {
    if (DEDUCTION.test(row.label)) {
      deducted += Math.abs(firstAmount(row));
      continue;
    }
    if (isDebt(row))
      found.splice(found.length - subtotalOf(row, found.slice(start), deducted), Infinity, row);
    else start = found.length;
    deducted = 0;
  }
  return found;
}

/** Rows are current if the next subtotal below them is that of current liabilities. Utilities list long-term debt first. */
function isCurrent(row: PrintedRow, rows: PrintedRow[]): boolean {
  if (/Noncurrent/.test(row.name) && !/^Current/.test(row.name)) return false;
  const below = rows
    .slice(rows.indexOf(row))
    .find(
      ({ name }) =>
        CURRENT_LIABILITIES.includes(name) || /^(NoncurrentLiabilities$|Capitalization)/.test(name),
    );
  return below ? CURRENT_LIABILITIES.includes(below.name) : /Current|Short[tT]erm/.test(row.name);
}

/** Borrowings, without deposits, repos or leases that are reported apart. The printed sheet decides, unless a stated total proves the tags and the sheet shows little more. */
export function debtOf(context: Context): Debt {
  const tagged = taggedDebt(context);
  const total = context.printed("balance", debtRows);
  if (tagged.proven && (amountOf(total) || 0) <= amountOf(tagged.total) * 1.05) return tagged;
  if (!total) return { ...tagged, total: withNote(tagged.total, UNPROVEN) };
  if (!isFigure(total)) {
    return isFigure(context.reported(DEBT_CONCEPTS))
      ? tagged
      : { ...tagged, total: gap("the balance sheet shows no borrowings") };
  }
  if (amountOf(total) > amountOf(context.line("total_liabilities")) * 1.001)
    return { ...tagged, total: withNote(tagged.total, UNPROVEN) };
  const [current = NOT_REPORTED, later = NOT_REPORTED] = [true, false].map((wanted) =>
    context.printed("balance", (rows) => debtRows(rows).filter((row) => isCurrent(row, rows) === wanted)),
  );
  // A small current part can be printed within other liabilities, and then the filing's total of long-term debt shows it.
  const longTerm = amountOf(context.reported(["LongTermDebt"]));
  const isWithinOthers =
    !isFigure(current) &&
    orZero(tagged.current) > 0 &&
    near(amountOf(tagged.later), amountOf(total), 0.001) &&
    longTerm > amountOf(total);
  if (isWithinOthers) return tagged;
  const stated = [EVERYTHING, ALL_LONG_TERM]
    .map((names) => context.reported(names))
    .filter(isFigure)
    .find((each) => amountOf(each) > amountOf(total) * 1.1);
  const shown = stated
    ? withNote(total, `as on the balance sheet, though a note reports ${describe(stated)}`)
    : total;
  const isDivided = isFigure(context.reported(CURRENT_LIABILITIES));
  return isDivided
    ? { current, later, total: shown }
    : { current: tagged.current, later: NOT_REPORTED, total: shown };
}
