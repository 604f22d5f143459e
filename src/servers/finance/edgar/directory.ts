import { uniqueBy } from "../../lists.ts";
import { Ambiguous, FinanceError } from "../errors.ts";

export interface Company {
  cik: number;
  ticker: string;
  name: string;
}

interface Name {
  company: Company;
  words: string[];
  joined: string;
}

const LEGAL_WORDS =
  /\b(the|and|inc|incorporated|corp|corporation|co|company|com|ltd|limited|plc|llc|lp|nv|sa|se|ag|holdings?|group)\b/g;

const unquote = (typed: string): string =>
  typed
    .normalize("NFKC")
    .replace(/^[\s"'`*‘’“”]+|[\s"'`*‘’“”?!,]+$/g, "")
    // Slack turns "Amazon.com" into a link before the bot sees it.
    .replace(/^<[^|>]+\|([^>]+)>$/, "$1");

/** The SEC's spelling of a ticker: `$brk.b` and `NYSE: BRK/B` are both `BRK-B`. */
export const normalizeTicker = (typed: string): string =>
  unquote(typed)
    .toUpperCase()
    .replace(/^(NYSE|NASDAQ|AMEX)\s*:\s*|^\$|\.$/g, "")
    .replace(/[\s./‐-―-]+/g, "-");

function nameWords(name: string): string[] {
  return name
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\.com\b|\s*\/\s*[a-z]{2,3}\/?$|['’.]|\p{M}/gu, "")
    .replace(LEGAL_WORDS, " ")
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);
}

export const describeCompany = ({ name, ticker }: Company): string => `${name} (${ticker})`;

export const isPreferredStock = ({ ticker }: Company): boolean => /-P[A-Z]?$/.test(ticker);

/** Finds companies by ticker, name or CIK. The SEC lists the largest first, and ties keep that order. */
export class Directory {
  readonly #companies: Company[];
  readonly #byTicker: Map<string, Company>;
  #names: Name[] | undefined;

  constructor(companies: Company[]) {
    this.#companies = companies;
    this.#byTicker = new Map(companies.map((company) => [company.ticker, company]));
  }

  search(typed: string): Company[] {
    const { exact, partial } = this.#byName(typed);
    const symbol = this.#bySymbol(typed);
    return [...new Set([...(symbol ? [symbol] : []), ...exact, ...partial])];
  }

  /**
   * The one company that `typed` means. It throws if that is ambiguous, so that the wrong company's figures are
   * never shown.
   */
  resolve(typed: string): Company {
    const symbol = this.#bySymbol(typed);
    if (symbol) return this.#unlessMeantAsName(typed, symbol);
    const { exact, partial } = this.#byName(typed);
    const matches = exact.length > 0 ? exact : partial;
    if (matches[0] && matches.length === 1 && !unquote(typed).startsWith("$")) return matches[0];
    const choices = matches.slice(0, 5).map(describeCompany).join(", ");
    throw new FinanceError(
      choices
        ? `"${typed}" is not a ticker, and could mean ${choices}. Ask again with the ticker.`
        : `The SEC lists no company as "${typed}". Check the ticker, or search by name with find_company.`,
    );
  }

  /** "Ford" is written like a name, and is also the ticker of a company that is not called so. */
  #unlessMeantAsName(typed: string, symbol: Company): Company {
    const word = unquote(typed);
    const begins = ({ name }: Company): boolean => nameWords(name).join("").startsWith(word.toLowerCase());
    if (!/^[A-Z][a-z]+$/.test(word) || begins(symbol)) return symbol;
    const namesake = this.#byName(word).partial.find(begins);
    if (!namesake) return symbol;
    throw new Ambiguous(
      `"${word}" could mean ${describeCompany(namesake)} or ${describeCompany(symbol)}. Ask again with the ticker in capitals.`,
    );
  }

  #bySymbol(typed: string): Company | undefined {
    const ticker = normalizeTicker(typed);
    const cik = Number(/^(?:CIK-?)?(\d{1,10})$/.exec(ticker)?.[1]);
    if (!cik) return this.#byTicker.get(ticker);
    // A company that was delisted, or moved to a new CIK, keeps its filings but leaves the list.
    return (
      this.#companies.find((each) => each.cik === cik) ?? { cik, ticker: `CIK${cik}`, name: `CIK ${cik}` }
    );
  }

  #byName(typed: string): { exact: Company[]; partial: Company[] } {
    const words = nameWords(unquote(typed));
    if (words.length === 0) return { exact: [], partial: [] };
    const joined = words.join("");
    const withoutPossessive = nameWords(unquote(typed).replace(/['’]s$/i, "")).join("");
    const names = (this.#names ??= this.#indexNames());
    const exact = names.filter((name) => name.joined === joined || name.joined === withoutPossessive);
    const partial = names.filter(
      (name) =>
        words.every((word) => name.words.includes(word)) ||
        // Anything shorter could be a mistyped ticker.
        (joined.length > 4 && name.joined.startsWith(joined)),
    );
    return { exact: exact.map((name) => name.company), partial: partial.map((name) => name.company) };
  }

  /** One entry for each filer: its first ticker is its common stock. */
  #indexNames(): Name[] {
    return uniqueBy(this.#companies, ({ cik }) => cik).map((company) => {
      const words = nameWords(company.name);
      return { company, words, joined: words.join("") };
    });
  }
}
