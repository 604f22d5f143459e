import { getOrInsert, groupBy } from "../../../core/maps.ts";
import type { Evidence } from "../evidence.ts";
import { lastFrom, type Span, split } from "../layout.ts";
import { announcedScales, scan, type Written } from "../scan.ts";
import { isPerUnit, speaksOfPrices, type Units, unitsIn } from "../units.ts";
import { digitsIn } from "./blanks.ts";

/** A number of a formula, as a source bears it out. */
export interface Input extends Pick<Evidence, "currencies"> {
  /** In full. A percentage is a fraction. */
  value: number;
  /** What its last digit is worth. */
  step: number;
  isPercent: boolean;
  origin: Evidence;
  /**
   * A bare number gets its unit from the model. That is `guessed` if the text states no scale, and `missing` if the
   * model leaves out one that it does state. A count or a price has `none`.
   */
  unit: "stated" | "guessed" | "missing" | "none";
}

type TableUnits = Units & { hasPrices: boolean };

const LONGEST_ROW = 500;

export const BETWEEN_PASSAGES = "\n\n[…]\n\n";

const hasUnit = ({ scaled, kind }: Written): boolean => scaled || kind === "percent";

/** The same for "1,870" and "1870.0". */
function printingOf({ text }: Written): string {
  const digits = digitsIn(text).replace(/,(?=\d{3})/g, "");
  return String(Number(digits) || digits);
}

const keyOf = (value: number): string => Math.abs(value).toExponential(11);

function inFull({ kind, size, step }: Written): Pick<Input, "value" | "step" | "isPercent"> {
  const whole = kind === "percent" ? 100 : 1;
  return { value: size / whole, step: step / whole, isPercent: kind === "percent" };
}

/** A document or a table of data, as the model that fills the blanks is shown it. */
export class Source {
  readonly name: string;
  readonly text: string;
  /** The index of the result that it is from. */
  readonly result: number | undefined;
  readonly #printed: Map<string, Written[]>;
  readonly #origins: Map<string, Evidence[]>;
  readonly #passages: Span[];
  readonly #blocks: Span[];
  readonly #units = new Map<Span | undefined, TableUnits>();

  /** `numbers` is the evidence that was gathered from it. One that only repeats a call's argument is not among them. */
  constructor(name: string, text: string, numbers: Evidence[]) {
    [this.name, this.text, this.result] = [name, text, numbers[0]?.match.result];
    this.#printed = groupBy(scan(text), printingOf);
    this.#origins = groupBy(numbers, ({ match }) => keyOf(match.value));
    [this.#passages, this.#blocks] = [split(text, 0, /\[…\]/g), split(text, 0, /\n\s*\n/g)];
  }

  /** What a formula's number is here, if it is printed here and its unit can be so. */
  trace(said: Written): Input | undefined {
    const printed = this.#printed.get(printingOf(said)) ?? [];
    const same = printed.filter((each) => hasUnit(each) && inFull(each).value === inFull(said).value);
    const bare = printed.filter((each) => !hasUnit(each));
    // Where the source prints one unit beside these digits, that outranks the model's.
    const only = printed.every(({ size }) => size === printed[0]?.size) ? printed : [];
    for (const own of [...same, ...bare, ...only]) {
      const input = this.#inputOf(own, said);
      if (input) return input;
    }
    return undefined;
  }

  #inputOf(own: Written, said: Written): Input | undefined {
    const asPercent = this.#origins
      .get(keyOf(own.size * 100))
      ?.find(({ kind, prose }) => kind === "percent" && !prose);
    const origin = this.#origins.get(keyOf(own.size))?.[0] ?? asPercent;
    if (!origin) return undefined;
    // Data says by itself what it measures.
    if (!origin.prose) {
      const isPercent = origin.kind === "percent";
      const value = Math.abs(origin.match.value) / (isPercent ? 100 : 1);
      const currencies = origin.currency ? [origin.currency] : undefined;
      return { origin, value, step: 0, isPercent: isPercent || !!asPercent, currencies, unit: "stated" };
    }
    if (hasUnit(own)) return { ...inFull(own), origin, currencies: own.currencies, unit: "stated" };

    const { scales, currencies: around, hasPrices } = this.#unitsAt(own);
    const row =
      this.text
        .slice(Math.max(0, own.start - LONGEST_ROW), own.start)
        .split("\n")
        .at(-1) ?? "";
    const found = { origin, currencies: own.currencies ?? around };
    if (said.kind === "percent")
      return own.currencies ? undefined : { ...inFull(said), origin, unit: "stated" };
    // A sentence gives its numbers their units, and a table does not.
    const isCell = /[|\t]/.test(row) || said.scaled;
    // Where a column or the table speaks of prices, they are the cells with cents.
    const isPrice = isPerUnit(row, own.text) || (hasPrices && !said.scaled && /\.\d\d\b/.test(own.text));
    if (!isCell || isPrice) return { ...found, ...inFull(own), unit: "none" };
    if (!said.scaled) return { ...found, ...inFull(own), unit: scales ? "missing" : "none" };
    if (scales && !scales.includes(Math.round(said.size / own.size) || (scales[0] ?? 0))) return undefined;
    return { ...found, ...inFull(said), unit: scales ? "stated" : "guessed" };
  }

  #unitsAt({ start }: Span): TableUnits {
    const block = lastFrom(this.#blocks, start);
    return getOrInsert(this.#units, block, () => {
      const words = (span: Span | undefined): string => this.text.slice(span?.start ?? 0, span?.end ?? 0);
      const caption = lastFrom(this.#blocks, (block?.start ?? 0) - 1);
      const table = `${words(caption).includes("|") ? "" : words(caption)} ${words(block)}`;
      const around = announcedScales(words(lastFrom(this.#passages, start)));
      return { ...unitsIn(table, around), hasPrices: speaksOfPrices(table) };
    });
  }
}
