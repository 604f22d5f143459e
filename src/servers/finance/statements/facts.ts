import { daysBetween, newestFirst } from "../dates.ts";
import type { CompanyFacts, RawFact } from "../edgar/replies.ts";

/** One number as one filing reported it. `concept` includes its taxonomy, as in `us-gaap:Assets`. */
export interface Fact extends RawFact {
  concept: string;
  unit: string;
  /** The date of the filing that changed it by much, if one did. */
  recast?: string | undefined;
}

/** A stretch of time, or with no `start` the day of a balance. */
export interface Span {
  start?: string;
  end: string;
}

const TAXONOMIES = ["us-gaap", "ifrs-full", "dei"];
// Proxy statements and 8-Ks repeat figures, sometimes mis-scaled, so only periodic reports count.
const PERIODIC_FORM = /^(10-[KQ]T?|[24]0-F)(\/A)?$/;

export const isAnnualForm = (form: string): boolean => !form.startsWith("10-Q");

/** Filers disagree with themselves by a day or so about when a period starts. */
function sameStart(a: string | undefined, b: string | undefined): boolean {
  return a === b || (a !== undefined && b !== undefined && Math.abs(daysBetween(a, b)) <= 3);
}

interface Series {
  concept: string;
  unit: string;
  rows: RawFact[];
}

/** Reported facts, by the names of their concepts. */
export class Facts {
  readonly #raw: Map<string, Series[]>;
  readonly #keeps: (fact: RawFact) => boolean;

  private constructor(raw: Map<string, Series[]>, keeps: (fact: RawFact) => boolean = () => true) {
    this.#raw = raw;
    this.#keeps = keeps;
  }

  /** The facts of the given concepts. The rest of the reply, which is most of its size, is not kept. */
  static from({ facts }: CompanyFacts, names: Iterable<string>): Facts {
    const seriesOf = (name: string): Series[] =>
      TAXONOMIES.flatMap((taxonomy) =>
        Object.entries(facts[taxonomy]?.[name]?.units ?? {}).map(([unit, rows]) => ({
          concept: `${taxonomy}:${name}`,
          unit,
          rows,
        })),
      );
    return new Facts(new Map([...names].map((name) => [name, seriesOf(name)])));
  }

  /** Facts of any concepts, under one name. */
  static named(name: string, facts: Fact[]): Facts {
    return new Facts(new Map([[name, facts.map((fact) => ({ ...fact, rows: [fact] }))]]));
  }

  only(test: (fact: RawFact) => boolean): Facts {
    return new Facts(this.#raw, (fact) => this.#keeps(fact) && test(fact));
  }

  has(names: readonly string[]): boolean {
    return names.some((name) => this.#raw.get(name)?.some(({ rows }) => rows.some(this.#keeps)));
  }

  /** The facts that pass `test`, in the order of `names`. */
  where(names: readonly string[], test: (fact: RawFact, unit: string) => boolean = () => true): Fact[] {
    const found: Fact[] = [];
    for (const name of names) {
      for (const { concept, unit, rows } of this.#raw.get(name) ?? []) {
        for (const row of rows) {
          if (!test(row, unit) || !this.#keeps(row) || !PERIODIC_FORM.test(row.form)) continue;
          const { start, end, val, accn, fy, form, filed } = row;
          found.push({ concept, unit, start, end, val, accn, fy, form, filed });
        }
      }
    }
    return found;
  }

  /** The first of these concepts that one filing reports for exactly one span. */
  alongside({ accn, start, end }: Span & { accn?: string }, names: readonly string[]): Fact | undefined {
    return this.where(names, (fact) => fact.accn === accn && fact.start === start && fact.end === end)[0];
  }

  /**
   * Every report of a span, best first. Facts are matched by their dates, because `fy`, `fp` and
   * `frame` describe the filing. The newest filing wins, since it holds any restatement, but only among
   * filings whose subject the span is: a 10-Q rounds year-end balances, and a 10-K can mislabel a
   * half year. Within a filing, the order of `names` decides.
   */
  versions(names: readonly string[], span: Span, unit: string, annual: boolean): Fact[] {
    const offTopic = (fact: Fact): number => Number(isAnnualForm(fact.form) !== annual);
    return this.where(
      names,
      (fact, factUnit) => fact.end === span.end && factUnit === unit && sameStart(fact.start, span.start),
    ).sort(
      (a, b) => offTopic(a) - offTopic(b) || newestFirst(a.filed, b.filed) || newestFirst(a.accn, b.accn),
    );
  }
}
