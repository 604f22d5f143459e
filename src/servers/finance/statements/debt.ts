import { agree, amountOf, describe, eachOf, namesOf, near, orZero } from "./checks.ts";
import { ALL_LONG_TERM, BONDS, DEBT_CONCEPTS, EVERYTHING } from "./debt-concepts.ts";
import { CURRENT_LIABILITIES, isRedeemable } from "./equity.ts";
import { doubtsOn, gap, isFigure, NOT_REPORTED, withNote } from "./figure.ts";
import type { Context } from "./line.ts";
import { accountedFor, rowsWithin, type Section } from "./placing.ts";
import { belowAssets, BOTH_SIDES, downTo, indexOfTotal, labelled, type PrintedRow } from "./printed.ts";
import { type Debt, taggedDebt, unknown } from "./tagged-debt.ts";

const BORROWINGS: Section = {
  statement: "balance",
  rows: (all) => {
    const claims = belowAssets(all).filter((row) => !isRedeemable(row) || /debt|notes/i.test(row.label));
    const end = claims.findIndex(({ name, members }) => name === "Liabilities" && !members);
    return claims.filter(
      ({ label }, index) =>
        index < end || end < 0 || /^(?!reserve).*\b(debt|notes payable|borrowings)/i.test(label),
    );
  },
  summed: (all) =>
    downTo(belowAssets(all), indexOfTotal(all, /^Liabilities$/) < 0 ? BOTH_SIDES : /^Liabilities$/),
  concept: new RegExp(
    `^(${DEBT_CONCEPTS.join("|")})$|^(?!Liabilities|Capitalization|Interest|Accrued|AccountsPayable).*(Debt(?!Securit)|Borrowing|(Notes|Loans)Payable|Subordinated|FederalHomeLoanBank)`,
  ),
  label:
    /\b(debts?|borrowings?|borrowed|bonds?|debentures|commercial paper|(note|loan|mortgages?)( and \w+)? payable|(?<!\(|see )notes(?! \d)|loans|(term|bank) loan|(credit|financing|funding|bearing|loan|warehouse) facilit(y|ies)|lines? of credit|current maturities(?! of (\w+ )?lease)|bank advances|non-?recourse|securiti[sz]ed|revolver|revolving (loan|credit)|floor ?plan|(?<!other )long-term obligations)\b/i,
  unless:
    /receivable|allowance|^accrued|^interest (payable|on)|reserve|derivative|warrant|sold|repurchase|equity|stock|capitali[sz]ation|trading|^accounts payable/i,
  doubt:
    /debt(?! and equity| noncurrent$)|borrow|\b(loans?|bonds?|notes(?! \d)|credit(?! loss)|secured|paper)\b|debenture|mortgage|financing|(?<!derivative )financial liabilit|funding|securiti[sz]|overdraft|advances from(?! cust)|beneficial interest|(due|payables?) to (affiliate|related|parent|bank)(?!.*(under|pursuant to) (the )?tax receivable)/i,
  other:
    /(accrued|other liabilities of) (?!.*(,| and )).*|.*(deposits|(costs|expenses) payable)$|(amounts? |.*(under|pursuant to) (the )?)?tax receivable agreement|(amounts? )?(due|payable) (to )?government(al)? (agenc|authorit)|other|accounts|trade|settlement|dividend|distribution|interest|accru|deferred|unearned|revenue|income|credits|gain|rent|tax|(operating |finance )?lease|pension|(post-?)?retirement|asset|environmental|landfill|remediation|air traffic|separate account|employee|payroll|salar|wage|benefit|compensation|(customer|client)(s? funds)?|member|guest|reward|loyalty( program)?|incentive|rebate|deposit|collateral|(securities )?(sold|loaned|lending)|repurchase|agreement|contract|provision|reserve|claim|loss|insurance|premium|polic|litigation|restructuring|regulatory|derivative|warrant|commitment|contingen|consideration|earn-?out|held for sale|discontinued operations|equity|common|preferred stock|stock|share|treasury|(additional )?paid[- ]in[- ]capital|retained earnings|non-?controlling/i,
};
const debtRows = rowsWithin(BORROWINGS);

const UNPROVEN =
  "not checked against a printed balance sheet, so debt under the company's own concepts would be missing";
const WITH_OTHER_LIABILITIES = "the sheet's financial liabilities, which may include leases and derivatives";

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

const financialLiabilities = labelled(/^((non-?)?current )?financial liabilities$/i);

function fromRows(context: Context, pick: (rows: PrintedRow[]) => PrintedRow[]): Debt {
  const [current = NOT_REPORTED, later = NOT_REPORTED] = [true, false].map((wanted) =>
    context.printed("balance", (rows) => pick(rows).filter((row) => isCurrent(row, rows) === wanted)),
  );
  return { current, later, total: context.printed("balance", pick) ?? NOT_REPORTED };
}

/** An IFRS sheet may print debt only as "financial liabilities". Bonds in a note are then just one part of it. */
function withoutDebtRows(context: Context, tagged: Debt): Debt {
  if (!isFigure(context.reported(DEBT_CONCEPTS)))
    return { ...tagged, total: gap("the balance sheet shows no borrowings") };
  const bonds = Object.values(BONDS).flat();
  const isOnlyBonds = isFigure(tagged.total) && namesOf(tagged.total).every((name) => bonds.includes(name));
  const wider = fromRows(context, financialLiabilities);
  return isOnlyBonds && amountOf(wider.total) > amountOf(tagged.total)
    ? { ...wider, total: withNote(wider.total, WITH_OTHER_LIABILITIES) }
    : tagged;
}

/** The printed sheet decides, unless a stated total proves the tags and the sheet shows no more. */
function chosenDebt(context: Context): Debt {
  const tagged = taggedDebt(context);
  const total = context.printed("balance", debtRows);
  // Even a stated total can leave out a kind of debt, such as that without recourse.
  if (!total) return { ...tagged, total: withNote(tagged.total, UNPROVEN) };
  if (!isFigure(total)) return tagged.proven ? tagged : withoutDebtRows(context, tagged);
  if (tagged.proven && agree(amountOf(total), amountOf(tagged.total))) return tagged;
  if (amountOf(total) > amountOf(context.line("total_liabilities")) * 1.001)
    return unknown("the rows of debt add up to more than all liabilities");
  const { current, later } = fromRows(context, debtRows);
  // A small current part can be printed within other liabilities, and then the filing's total of long-term debt shows it.
  const longTerm = amountOf(context.reported(["LongTermDebt"]));
  const isWithinOthers =
    !isFigure(current) &&
    orZero(tagged.current) > 0 &&
    near(amountOf(tagged.later), amountOf(total), 0.001) &&
    (tagged.proven || longTerm > amountOf(total));
  if (isWithinOthers) return tagged;
  // A total in the notes is often before discounts, so it has to be well above the sheet's to matter.
  const stated = eachOf(context.reported, [EVERYTHING, ALL_LONG_TERM]).find(
    (each) => amountOf(each) > amountOf(total) * (tagged.proven ? 1.01 : 1.05),
  );
  const shown = stated
    ? withNote(total, `as on the balance sheet, though a note reports ${describe(stated)}`)
    : total;
  const isDivided = isFigure(context.reported(CURRENT_LIABILITIES));
  return isDivided
    ? { current, later, total: shown }
    : { current: tagged.current, later: NOT_REPORTED, total: shown };
}

/** Borrowings, without deposits, repos or leases that are reported apart. */
export function debtOf(context: Context): Debt {
  const debt = chosenDebt(context);
  const total = accountedFor(context, BORROWINGS, debt.total) ?? debt.total;
  // What is in doubt in the total is in one of its parts.
  const doubts = doubtsOn(total);
  return { total, current: withNote(debt.current, ...doubts), later: withNote(debt.later, ...doubts) };
}
