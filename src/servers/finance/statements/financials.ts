import type { CompanyFacts } from "../edgar/replies.ts";
import { BALANCE_SHEET, BOTH_SIDES } from "./balance-sheet.ts";
import { buildCalendar, type Calendar, type Period } from "./calendar.ts";
import { CASH_FLOW_STATEMENT } from "./cash-flow-statement.ts";
import { type Fact, Facts } from "./facts.ts";
import {
  divide,
  type Figure,
  gap,
  given,
  isFigure,
  NOT_REPORTED,
  orElse,
  type Reading,
  sum,
  withNote,
} from "./figure.ts";
import { readFlow } from "./flows.ts";
import { INCOME_STATEMENT } from "./income-statement.ts";
import type { Context, Line } from "./line.ts";
import { best, withHistory } from "./reported.ts";
import { adjustForSplits, findSplits, type Split, SPLIT_RATIO } from "./splits.ts";

const ALL_LINES = { ...INCOME_STATEMENT, ...BALANCE_SHEET, ...CASH_FLOW_STATEMENT };
export type LineKey = keyof typeof ALL_LINES;
export const LINES: Record<LineKey, Line> = ALL_LINES;

const BANKING = ["NoninterestIncome", "NoninterestExpense", "DepositsFromCustomers"];
const CONCEPTS = new Set([
  ...Object.values(LINES).flatMap((line) => [...line.concepts, ...(line.alsoReads ?? [])]),
  ...BANKING,
  ...SPLIT_RATIO,
]);
const IN_EVERY_REPORT = [
  LINES.revenue,
  LINES.net_income,
  LINES.consolidated_income,
  LINES.net_cash_flow_from_operations,
].flatMap((line) => line.concepts);
const PER_SHARE_PAIRS: { perShare: LineKey; shares: LineKey }[] = [
  { perShare: "earnings_per_share", shares: "weighted_average_shares" },
  { perShare: "earnings_per_share_diluted", shares: "weighted_average_shares_diluted" },
];

export const NOT_FOR_BANKS = gap("not meaningful for a bank");

/** One company's filings, read as statements. Each line is worked out when it is first asked for. */
export class Financials {
  readonly cik: number;
  readonly calendar: Calendar;
  readonly isBank: boolean;
  readonly #facts: Facts;
  readonly #readings = new Map<string, Reading>();
  #splits: Split[] | undefined;

  constructor(cik: number, reply: CompanyFacts) {
    this.cik = cik;
    this.#facts = new Facts(reply, CONCEPTS);
    this.calendar = buildCalendar(this.#facts.where(IN_EVERY_REPORT));
    this.isBank = this.#facts.has(BANKING) && !this.#facts.has(LINES.current_assets.concepts);
  }

  read(key: LineKey, period: Period): Reading {
    const id = `${key} ${period.kind} ${period.end}`;
    const reading = this.#readings.get(id) ?? this.#workOut(key, period);
    this.#readings.set(id, reading);
    return reading;
  }

  #workOut(key: LineKey, period: Period): Reading {
    const line = LINES[key];
    if (this.isBank && line.notForBanks) return NOT_FOR_BANKS;
    const unit = { shares: "shares", per_share: `${period.currency}/shares`, money: period.currency }[
      line.kind ?? "money"
    ];
    const reported = (concepts = line.concepts): Reading => {
      if (key in BALANCE_SHEET) return this.#balance(concepts, period, unit);
      if (!line.kind) return readFlow(this.#facts, this.calendar, concepts, period);
      return best(this.#facts.versions(concepts, period, unit, period.kind !== "quarterly"));
    };
    const context: Context = {
      isBank: this.isBank,
      line: (other) => this.read(other as LineKey, period),
      uses: (concepts) => this.#facts.has(concepts),
      reported,
    };
    const reading = line.rule ? line.rule(context) : reported();
    if (!line.kind) return reading;
    if (!isFigure(reading)) return key in BALANCE_SHEET ? reading : this.#withoutSubtracting(key, period);
    if (this.#isMisScaled(key, reading, period)) return gap("filed at the wrong scale, so left out");
    const splits = (this.#splits ??= findSplits(this.#facts));
    // A split since the period explains a changed value, so that is not called a restatement.
    const explained = splits.some(
      ({ since }) => since > period.end && since <= (reading.facts[0]?.filed ?? ""),
    );
    return adjustForSplits(explained ? { ...reading, notes: [] } : reading, line.kind, splits);
  }

  /** Some filers tag a count in thousands as if it were in shares, which their earnings per share reveal. */
  #isMisScaled(key: LineKey, count: Figure, period: Period): boolean {
    const perShare = PER_SHARE_PAIRS.find(({ shares }) => shares === key)?.perShare;
    const accn = count.facts[0]?.accn;
    if (!perShare) return false;
    const [earnings, income] = [perShare, "net_income" as const].map((line) =>
      this.#facts
        .where(
          LINES[line].concepts,
          (f) => f.accn === accn && f.start === period.start && f.end === period.end,
        )
        .at(0),
    );
    if (!earnings?.val || !income?.val) return false;
    const times = Math.abs(income.val / earnings.val) / count.value.toNumber();
    return times > 300 || times < 1 / 300;
  }

  /**
   * A balance sheet is read from one filing. Later ones repeat a few of its lines, such as equity, and a
   * restatement of those alone would put it out of balance.
   */
  #balance(concepts: readonly string[], { end, currency, endsYear }: Period, unit: string): Reading {
    const versions = (names: readonly string[], inUnit: string): Fact[] =>
      this.#facts.versions(names, { end }, inUnit, endsYear);
    const sheet = versions(BOTH_SIDES, currency)[0] ?? versions(LINES.total_assets.concepts, currency)[0];
    const candidates = versions(concepts, unit);
    const fact = candidates.find(({ accn }) => !sheet || accn === sheet.accn);
    return fact ? withHistory(fact, candidates) : NOT_REPORTED;
  }

  /** Share counts are averages, so neither they nor amounts per share can be added or subtracted. */
  #withoutSubtracting(key: LineKey, period: Period): Reading {
    const shares = PER_SHARE_PAIRS.find(({ perShare }) => perShare === key)?.shares;
    if (shares && period.kind === "ttm" && !period.endsYear) return this.#trailingPerShare(shares, period);
    const neverFiled = period.kind === "quarterly" ? period.endsYear : !period.endsYear;
    return neverFiled ? gap("not reported, and cannot be found by subtraction") : NOT_REPORTED;
  }

  #trailingPerShare(shares: LineKey, period: Period): Reading {
    const counts = this.calendar.quarterly
      .filter(({ end }) => end > period.start && end <= period.end)
      .map((quarter) => this.read(shares, quarter))
      .filter(isFigure);
    const income = orElse(this.read("net_income_common_stock", period), () =>
      this.read("net_income", period),
    );
    const mean = divide("mean", sum("share counts", counts), given(counts.length));
    const each = divide("twelve months' net income / mean of the quarters' reported shares", income, mean);
    if (!isFigure(each)) return each;
    return withNote(
      { ...each, value: each.value.toDecimalPlaces(4) },
      "an estimate, as no filing reports it",
    );
  }
}
