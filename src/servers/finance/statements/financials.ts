import { sum as addUp } from "d3-array";
import { uniqueBy } from "../../lists.ts";
import { newestFirst } from "../dates.ts";
import type { Company } from "../edgar/directory.ts";
import { BALANCE_SHEET } from "./balance-sheet.ts";
import type { Calendar, Period } from "./calendar.ts";
import { amountOf, namesOf, near } from "./checks.ts";
import { BOTH_SIDES } from "./equity.ts";
import { type Fact, Facts } from "./facts.ts";
import {
  divide,
  doubtsOn,
  type Figure,
  fromFact,
  gap,
  given,
  isFigure,
  NOT_REPORTED,
  orElse,
  type Reading,
  sum,
  withNote,
} from "./figure.ts";
import { COVER_SHARES, type Filer, IN_EVERY_REPORT, type LineKey, LINES } from "./filer.ts";
import { readFlow } from "./flows.ts";
import type { Context, PickRows } from "./line.ts";
import { incomeToCommon } from "./net-income.ts";
import { eachOnce, type PrintedRow, type StatementName } from "./printed.ts";
import { best, withHistory } from "./reported.ts";
import { eachRow, sumOfRows } from "./row-amounts.ts";
import { BY_CLASS, ofListedClass } from "./share-class.ts";
import { adjustForSplits, EARNINGS } from "./splits.ts";

/** Filings before this have no inline XBRL. */
const FIRST_INLINE = "2019-01-01";
const SHARES_BEHIND: Partial<Record<LineKey, LineKey>> = {
  earnings_per_share: "weighted_average_shares",
  earnings_per_share_diluted: "weighted_average_shares_diluted",
};

const isFiledAlone = ({ kind, endsYear }: Period): boolean => (kind === "quarterly") !== endsYear;

export const NOT_FOR_BANKS = gap("not meaningful for a bank");

/** A filer's reports, read as statements for one of its tickers. Each line is worked out when it is first asked for. */
export class Financials {
  readonly company: Company;
  readonly filer: Filer;
  readonly calendar: Calendar;
  readonly isBank: boolean;
  readonly #facts: Facts;
  readonly #readings = new Map<string, Reading>();
  readonly #wanted = new Map<string, Fact>();

  constructor(filer: Filer, company: Company) {
    this.company = company;
    this.filer = filer;
    this.calendar = filer.calendar;
    this.isBank = filer.isBank;
    this.#facts = filer.facts;
  }

  /** Runs `work`, and names the filings, newest first, whose printed statements it would have liked to read. */
  attempt<Result>(work: () => Result): { result: Result; wanted: Fact[] } {
    if (this.#wanted.size > 0) this.#readings.clear();
    this.#wanted.clear();
    const result = work();
    return { result, wanted: [...this.#wanted.values()].sort((a, b) => newestFirst(a.filed, b.filed)) };
  }

  /** The count on the cover of the newest report. A company with several classes gives none that companyfacts keeps. */
  coverShares(period: Period): Reading {
    const counts = this.#facts
      .where(COVER_SHARES, ({ end, val }) => end >= period.end && val > 0)
      .sort((a, b) => newestFirst(a.filed, b.filed));
    const [newest, next] = counts;
    if (!newest || (next?.accn === newest.accn && next.val !== newest.val)) return NOT_REPORTED;
    return adjustForSplits(fromFact(newest), "shares", this.filer.splits);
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
    const { currency } = period;
    const unit = { shares: "shares", per_share: `${currency}/shares`, money: currency }[line.kind ?? "money"];
    const from = (facts: Facts, concepts = line.concepts): Reading => {
      if (key in BALANCE_SHEET) return this.#balance(facts, concepts, period, unit);
      if (!line.kind) return readFlow(facts, this.calendar, concepts, period);
      return best(facts.versions(concepts, period, unit, period.kind !== "quarterly"));
    };
    const context: Context = {
      concepts: line.concepts,
      alsoReads: line.alsoReads,
      facts: this.#facts,
      fitsYear: (figure) => this.#fitsYear(key, figure, period),
      hasAround: (concepts) =>
        this.#facts
          .only(({ start = "", end, val }) => val !== 0 && start <= period.end && end >= period.start)
          .has(concepts),
      isBank: this.isBank,
      line: (other) => this.read(other as LineKey, period),
      reported: (concepts) => from(this.#facts, concepts),
      beside: (other) => {
        const filings = new Set(isFigure(other) ? other.facts.map(({ accn }) => accn) : []);
        const facts = this.#facts.only(({ accn }) => filings.has(accn));
        return (concepts) => from(facts, concepts);
      },
      inAnyFiling: (concepts = line.concepts) =>
        best(this.#facts.versions(concepts, { end: period.end }, unit, period.endsYear)),
      printed: (statement, pick) => {
        const picked = this.#pick(statement, pick, period);
        return picked && sumOfRows(picked, from);
      },
      printedRows: (statement, pick) => {
        const picked = this.#pick(statement, pick, period);
        return picked && eachRow(picked, from);
      },
    };
    let reading = line.rule ? line.rule(context) : context.reported();
    if (line.neverNegative && amountOf(reading) < 0)
      return gap("comes out negative, so the filings' signs or bases disagree");
    if (!line.kind) return reading;
    if (reading === NOT_REPORTED && !(key in BALANCE_SHEET)) {
      if (isFiledAlone(period) && this.#mayBeByClass(key, period)) {
        const row = context.printed("per_share", ofListedClass(this.company.ticker, line.concepts));
        reading = withNote(row ?? reading, BY_CLASS);
      }
      if (reading === NOT_REPORTED) return this.#withoutSubtracting(key, period);
    }
    if (!isFigure(reading)) return reading;
    if (line.kind === "shares" && this.#isMisScaled(reading, period))
      return gap("filed at the wrong scale, so left out");
    const { splits } = this.filer;
    // A split since the period explains a changed value, so that is not called a restatement.
    const filed = reading.facts[0]?.filed ?? "";
    const explained = splits.some(({ since }) => since > period.end && since <= filed);
    return adjustForSplits(explained ? { ...reading, notes: doubtsOn(reading) } : reading, line.kind, splits);
  }

  #fitsYear(key: LineKey, figure: Figure, { yearStart, start, end }: Period): boolean {
    const year = this.calendar.annual.find((each) => each.start === yearStart);
    if (!year || (start === year.start && end === year.end)) return false;
    const whole = this.read(key, year);
    if (!isFigure(whole) || doubtsOn(whole).length > 0) return false;
    const quarters = this.calendar.quarterly.filter((each) => each.yearStart === yearStart);
    const added = addUp(quarters, (each) =>
      amountOf(readFlow(this.#facts, this.calendar, namesOf(figure), each)),
    );
    // A year can be restated without its quarters.
    const versions = whole.derived ? [] : this.#facts.versions(namesOf(whole), year, year.currency, true);
    return [amountOf(whole), ...versions.map(({ val }) => val)].some((each) => near(added, each, 0.001));
  }

  /** Most companies that report no dividend pay none, so their filings are not read for one. */
  #mayBeByClass(key: LineKey, period: Period): boolean {
    if (key !== "dividends_per_common_share") return true;
    return (
      this.#facts.versions(LINES.earnings_per_share.concepts, period, `${period.currency}/shares`, true)
        .length === 0
    );
  }

  /** Picks rows from the statement in each filing that the period's other figures are from. */
  #pick(statement: StatementName, pick: PickRows, period: Period): PrintedRow[][] | undefined {
    const flow = (concepts: readonly string[]): Reading =>
      readFlow(this.#facts, this.calendar, concepts, period);
    // Later filings repeat net income among the changes in equity, so revenue is the better guide.
    const lead = statement === "cash" ? LINES.net_cash_flow_from_operations : LINES.revenue;
    const anchor =
      statement === "balance"
        ? this.#sheet(period)
        : orElse(flow(lead.concepts), () => flow(IN_EVERY_REPORT));
    const filings = uniqueBy(isFigure(anchor) ? anchor.facts : [], ({ accn }) => accn);
    if (filings.length === 0 || filings.some(({ filed }) => filed < FIRST_INLINE)) return undefined;
    for (const fact of filings) if (!this.filer.printed.has(fact.accn)) this.#wanted.set(fact.accn, fact);
    const picked = filings.flatMap(({ accn, start, end }) => {
      const printed = this.filer.printed.get(accn);
      // A filing's notes cover periods that its statements have no column for.
      const hasColumn = ({ facts }: PrintedRow): boolean =>
        facts.some((fact) => fact.start === start && fact.end === end);
      return printed?.[statement].some(hasColumn) ? [eachOnce(pick(printed[statement], printed))] : [];
    });
    return picked.length === filings.length ? picked : undefined;
  }

  /** Some filers tag a count in thousands as if it were in shares, which their earnings per share reveal. */
  #isMisScaled(count: Figure, period: Period): boolean {
    const place = { ...period, accn: count.facts[0]?.accn };
    const earnings = this.#facts.alongside(place, EARNINGS);
    const income = this.#facts.alongside(place, LINES.net_income.concepts);
    if (!earnings?.val || !income?.val) return false;
    const times = Math.abs(income.val / earnings.val) / count.value.toNumber();
    return times > 300 || times < 1 / 300;
  }

  /**
   * A balance sheet is read from one filing. Later ones repeat a few of its lines, such as equity, and a
   * restatement of those alone would put it out of balance.
   */
  #sheet({ end, currency, endsYear }: Period): Reading {
    const of = (names: string[]): Reading => best(this.#facts.versions(names, { end }, currency, endsYear));
    return orElse(of(BOTH_SIDES), () => of(["Assets"]));
  }

  #balance(facts: Facts, concepts: readonly string[], period: Period, unit: string): Reading {
    const candidates = facts.versions(concepts, { end: period.end }, unit, period.endsYear);
    if (candidates.length === 0) return NOT_REPORTED;
    const total = this.#sheet(period);
    const sheet = isFigure(total) ? total.facts[0] : undefined;
    const fact = candidates.find(({ accn }) => !sheet || accn === sheet.accn);
    return fact ? withHistory(fact, candidates) : NOT_REPORTED;
  }

  /** Share counts are averages, so neither they nor amounts per share can be added or subtracted. */
  #withoutSubtracting(key: LineKey, period: Period): Reading {
    const shares = SHARES_BEHIND[key];
    if (shares && period.kind === "ttm" && !period.endsYear) return this.#trailingPerShare(shares, period);
    return isFiledAlone(period) ? NOT_REPORTED : gap("not reported, and cannot be found by subtraction");
  }

  #trailingPerShare(shares: LineKey, period: Period): Reading {
    const counts = this.calendar.quarterly
      .filter(({ end }) => end > period.start && end <= period.end)
      .map((quarter) => this.read(shares, quarter))
      .filter(isFigure);
    const income = incomeToCommon((key) => this.read(key, period));
    const mean = divide("mean", sum("share counts", counts), given(counts.length));
    const each = divide("twelve months' net income / mean of the quarters' reported shares", income, mean);
    const rounded = isFigure(each) ? { ...each, value: each.value.toDecimalPlaces(4) } : each;
    return withNote(rounded, "an estimate, as no filing reports it");
  }
}
