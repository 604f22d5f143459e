import { agree, amountOf, near, orZero } from "./checks.ts";
import { DEBT_CONCEPTS } from "./debt-concepts.ts";
import { gap, isFigure, NOT_REPORTED } from "./figure.ts";
import type { Context } from "./line.ts";
import type { PrintedRow } from "./printed.ts";
import { type Debt, taggedDebt } from "./tagged-debt.ts";

const DEBT_LABEL =
  /\b(debt|borrowings?|borrowed|bonds?|debentures|commercial paper|(notes?|loans?|mortgages?)( and \w+)? payable|(senior|convertible|secured|unsecured|subordinated|exchangeable)\b.* notes|term loans?|bank loans?|credit facilit(y|ies)|lines? of credit|current maturities|bank advances)\b/i;
const NOT_DEBT =
  /receivable|^accrued|^interest (payable|on)|reserve|derivative|warrant|sold|repurchase|equity|stock|trading|^accounts payable|(?<!excluding )(discount|issuance costs)$/i;
const NOT_DEBT_CONCEPT =
  /^(OperatingLease|FinanceLease|LeaseLiab|CurrentLeaseLiab|NoncurrentLeaseLiab|AccountsPayable|InterestPayable|Deposits|Liabilities)/;

/** The rows of a printed balance sheet that are borrowings, without any subtotal of them. */
function debtRows(rows: PrintedRow[]): PrintedRow[] {
  const isDebt = ({ name, label }: PrintedRow): boolean =>
    !NOT_DEBT_CONCEPT.test(name) &&
    (DEBT_CONCEPTS.includes(name) ||
      ((DEBT_LABEL.test(label) || /Debt(?!Securit)|Borrowing/.test(name)) &&
        !NOT_DEBT.test(label.replace(/[,(].*/, ""))));
  const found: PrintedRow[] = [];
  let run = 0;
  for (const row of rows.slice(rows.findIndex(({ name }) => name === "Assets") + 1)) {
    const isSubtotal =
      run > 0 &&
      (/^total/i.test(row.label) ||
        (run > 1 &&
          agree(
            row.facts[0]?.val ?? NaN,
            found.slice(-run).reduce((sum, each) => sum + (each.facts[0]?.val ?? 0), 0),
          )));
    if (!isDebt(row)) run = 0;
    else if (isSubtotal) {
      // The subtotal stands for its rows, since it is net of any discount among them.
      found.splice(-run, run, row);
      run = 0;
    } else {
      found.push(row);
      run++;
    }
  }
  return found;
}

/** Rows are current if the next subtotal below them is that of current liabilities. */
function isCurrent(row: PrintedRow, rows: PrintedRow[]): boolean {
  if (/Noncurrent/.test(row.name) && !/^Current/.test(row.name)) return false;
  const below = rows
    .slice(rows.indexOf(row))
    .find(({ name }) => /^(LiabilitiesCurrent|CurrentLiabilities|NoncurrentLiabilities)$/.test(name));
  return below ? below.name !== "NoncurrentLiabilities" : /Current|Short[tT]erm/.test(row.name);
}

/** Borrowings, without deposits, repos or leases that are reported apart. Unless a stated total proves the tags, the printed sheet decides. */
export function debtOf(context: Context): Debt {
  const tagged = taggedDebt(context);
  if (tagged.proven) return tagged;
  const total = context.printed("balance", debtRows);
  if (!total) return tagged;
  if (!isFigure(total))
    return isFigure(tagged.total)
      ? tagged
      : { ...tagged, total: gap("the balance sheet shows no borrowings") };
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
  const isDivided = isFigure(context.reported(["LiabilitiesCurrent", "CurrentLiabilities"]));
  return isDivided ? { current, later, total } : { current: tagged.current, later: NOT_REPORTED, total };
}
