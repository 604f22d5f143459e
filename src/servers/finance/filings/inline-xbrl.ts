import { range } from "d3-array";

/** Where a number stands in the document. */
export interface Place {
  /** The index of its paragraph or table row. */
  block: number;
  /** Set when it is part of a row's label, as in "net of an allowance of $5". */
  inLabel: boolean;
  /** Set when it is printed in parentheses or after a minus sign, whatever its tag says. */
  looksNegative: boolean;
}

interface Context {
  start?: string;
  end: string;
  /** Members by axis, the axis without its taxonomy. Empty for the company as a whole. */
  dimensions: Record<string, string>;
}

/** A tagged number. `name` is `concept` without its taxonomy. */
export interface InlineFact extends Context, Place {
  concept: string;
  name: string;
  unit: string;
  val: number;
  /** The size of its last printed digit. */
  precision: number;
}

type Attributes = Record<string, string | undefined>;

interface Tagged {
  place: Place;
  attributes: Attributes;
  text: string;
}

const localName = (name: string): string => name.slice(name.indexOf(":") + 1);

/** Numbers written as words are counts in prose, which nothing here reads. */
function valueOf({ attributes: { format = "", scale = "0", sign }, text }: Tagged): number | undefined {
  if (/zero|dash/.test(format)) return 0;
  const digits = /comma-?decimal/.test(format)
    ? text.replace(/[.\s]/g, "").replace(",", ".")
    : text.replace(/[,\s]/g, "");
  if (!/^(\d+\.?\d*|\.\d+)$/.test(digits) || !/^-?\d{1,2}$/.test(scale)) return undefined;
  return Number(`${sign === "-" ? "-" : ""}${digits}e${scale}`);
}

/** Collects the inline XBRL of one document from the elements that have a namespace prefix. */
export class InlineXbrl {
  /** The year that the filer calls this one. */
  fiscalYear: number | undefined;
  readonly #contexts = new Map<string, Context>();
  readonly #units = new Map<string, string[]>();
  readonly #numbers: Tagged[] = [];
  readonly #securities = new Map<string, { symbol?: string; title?: string }>();
  /** The open elements whose text is wanted, each with what to do with it. */
  readonly #reading: { tag: string; text: string; done: (text: string) => void }[] = [];
  #context: Context = { end: "", dimensions: {} };
  #measures: string[] = [];

  open(tag: string, attributes: Attributes, place: Place): void {
    const read = (done: (text: string) => void): void => void this.#reading.push({ tag, text: "", done });
    const { id = "", name = "", dimension = "", contextref = "" } = attributes;
    switch (localName(tag)) {
      case "nonfraction":
        return read((text) => this.#numbers.push({ attributes, text, place }));
      case "context":
        return void this.#contexts.set(id, (this.#context = { end: "", dimensions: {} }));
      case "startdate":
        return read((text) => (this.#context.start = text));
      case "enddate":
      case "instant":
        return read((text) => (this.#context.end = text));
      case "explicitmember":
      case "typedmember":
        return read((text) => (this.#context.dimensions[localName(dimension)] = text));
      case "unit":
        return void this.#units.set(id, (this.#measures = []));
      case "measure":
        return read((text) => this.#measures.push(localName(text)));
      case "nonnumeric": {
        if (name === "dei:DocumentFiscalYearFocus") return read((text) => (this.fiscalYear = Number(text)));
        const key = name === "dei:TradingSymbol" ? "symbol" : name === "dei:Security12bTitle" && "title";
        if (!key) return;
        read((text) =>
          this.#securities.set(contextref, { ...this.#securities.get(contextref), [key]: text }),
        );
      }
    }
  }

  text(text: string): void {
    for (const element of this.#reading) element.text += text;
  }

  close(tag: string): void {
    const element = this.#reading.at(-1);
    if (element?.tag !== tag) return;
    this.#reading.pop();
    element.done(element.text.trim());
  }

  /** The listed securities that the cover page names. */
  get securities(): { symbol?: string; title?: string }[] {
    return [...this.#securities.values()];
  }

  #withRowsAbove(numbers: Tagged[], count: number): Tagged[] {
    const rows = new Set(numbers.flatMap(({ place: { block } }) => range(block - count, block + 1)));
    return this.#numbers.filter(({ place }) => rows.has(place.block));
  }

  /**
   * The wanted numbers, and any others in so many rows above them.
   * An exhibit's numbers can refer to the periods and units that the `primary` document defines.
   */
  facts(primary: InlineXbrl, isWanted: (name: string) => boolean, rowsAbove = 0): InlineFact[] {
    const wanted = this.#numbers.filter(({ attributes }) => isWanted(localName(attributes.name ?? "")));
    return (rowsAbove > 0 ? this.#withRowsAbove(wanted, rowsAbove) : wanted).flatMap((tagged) => {
      const { name: concept = "", contextref = "", unitref = "", scale = "0" } = tagged.attributes;
      const context = this.#contexts.get(contextref) ?? primary.#contexts.get(contextref);
      const unit = (this.#units.get(unitref) ?? primary.#units.get(unitref))?.join("/");
      const val = valueOf(tagged);
      if (!context || !unit || val === undefined) return [];
      const { block, inLabel, looksNegative } = tagged.place;
      const precision = 10 ** (Number(scale) - (/\.(\d+)$/.exec(tagged.text)?.[1]?.length ?? 0));
      const { start, end, dimensions } = context;
      const name = localName(concept);
      return { concept, name, unit, val, precision, start, end, dimensions, block, inLabel, looksNegative };
    });
  }
}
